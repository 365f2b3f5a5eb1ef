from pathlib import Path

import pytest

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.store.task_details import ReviewDetails
from tests.support.agents import add_task
from tests.support.memory import amend, briefing, ended_run, kept, remember
from tests.support.panel import held_task, set_columns
from tests.support.waiting import reaches


async def test_with_no_memory_the_prompt_gains_nothing(idle_engine, shop):
    amend(idle_engine, remember(idle_engine, "Money is in cents.", shop), enabled=False)
    task = held_task(idle_engine)
    assert await briefing(idle_engine, task) == ""
    assert idle_engine.memory.used(task.id) == []


async def test_nothing_of_one_project_reaches_another(idle_engine, shop, bank):
    remember(idle_engine, "Money is in cents.", shop)
    remember(idle_engine, "Answer briefly.")
    first = held_task(idle_engine, project_id=shop.id)
    ended_run(idle_engine, first, result="The ledger is in orders.py.")
    near, far, nowhere = [
        await briefing(idle_engine, held_task(idle_engine, project_id=project_id, depends_on=[first.id]))
        for project_id in (shop.id, bank.id, None)
    ]
    assert "cents" in near
    assert "orders.py" in near.partition("quoted material")[2]
    assert far == nowhere
    assert far.endswith(":\n- Answer briefly.")


async def test_a_lesson_goes_to_its_role(idle_engine, shop):
    remember(idle_engine, "Read the tests first.", kind="lesson", role="reviewer")
    reviewer, anyone = held_task(idle_engine), held_task(idle_engine)
    set_columns(idle_engine, reviewer, details=ReviewDetails(role="Reviewer").as_column())
    assert "tests first" in await briefing(idle_engine, reviewer)
    assert await briefing(idle_engine, anyone) == ""


@pytest.mark.parametrize(("title", "wanted"), [("Add refunds", "refund"), ("实现退款流程", "退款必须")])
async def test_the_most_relevant_fit_the_budget(idle_engine, shop, configure, title, wanted):
    configure(memory_budget_chars=1200)
    filler = "\n\n".join(f"Paragraph {n} is about the colours of the menu." * 4 for n in range(30))
    (idle_engine.memory.folder(shop.id) / "all.md").write_text(
        f"{filler}\n\nA refund needs a reason.\n\n{filler}"
    )
    remember(idle_engine, "退款必须记录原因。", shop)
    for n in range(30):
        remember(idle_engine, f"Screen {n} keeps its layout in one file, beside its style sheet.", shop)
    task = held_task(idle_engine, title)
    told = await briefing(idle_engine, task)
    assert len(told) <= 1200
    assert wanted in idle_engine.memory.used(task.id)[0].entries[0].text
    assert wanted in told


async def test_a_retry_is_told_how_the_last_run_ended(engine, shop):
    task = add_task(engine, "print('the cache is cold'); sys.exit(prompt.count('is cold') < 3)")
    await reaches(engine, task, "failed")
    engine.tasks.retry(task.id)
    await reaches(engine, task, "completed")
    [use] = engine.memory.used(task.id)
    assert (use.run_number, [entry.kind for entry in use.entries]) == (2, ["summary"])
    assert use.entries[0].text in engine.logs.prompts(task.id)[1].text


async def test_a_summary_can_be_edited_and_switched_off(idle_engine, shop):
    task = held_task(idle_engine)
    ended_run(idle_engine, task, result="Wrong.")
    [summary] = kept(idle_engine, "task")
    amend(idle_engine, summary, text="Right.")
    assert "Right." in await briefing(idle_engine, task)
    assert amend(idle_engine, summary, enabled=False).text == "Right."
    assert await briefing(idle_engine, task) == ""
    with pytest.raises(Conflict):
        idle_engine.memory.delete(summary.id)


@pytest.mark.parametrize(
    "saved",
    [
        "金额用分。\nAlways.".encode(),
        "\ufeff金额用分。\r\nAlways.\r\n\r\n".encode(),
        "\ufeff---\r\nEnabled: Yes\r\ntags: [a]\r\n---\r\n\r\n金额用分。\r\nAlways.".encode(),
    ],
)
async def test_a_file_is_read_however_it_is_saved(idle_engine, shop, saved):
    (idle_engine.memory.folder(shop.id) / "Notes.MD").write_bytes(saved)
    [entry] = kept(idle_engine)
    assert (entry.text, entry.origin, entry.enabled) == ("金额用分。\nAlways.", "file", True)
    assert amend(idle_engine, entry, enabled=False).text == entry.text
    assert ("tags: [a]" in Path(entry.path).read_text("utf-8")) == (b"tags" in saved)


async def test_changes_made_outside_count_at_once(idle_engine, shop):
    path, task = Path(remember(idle_engine, "Money is in cents.", shop).path), held_task(idle_engine)
    path.write_text(path.read_text().replace("cents", "euros"))
    assert "euros" in await briefing(idle_engine, task)
    path.write_text("金额用分", "utf-16")
    assert "UTF-8" in kept(idle_engine)[0].problem
    assert await briefing(idle_engine, task) == ""
    with pytest.raises(Conflict, match="UTF-8"):
        amend(idle_engine, kept(idle_engine)[0], enabled=True)


async def test_the_api(api, engine, shop):
    body = {"kind": "project", "project_id": shop.id, "text": "Money is in cents."}
    await api("POST", "/memory", body, token=False, expect=401)
    for wrong in ({"project_id": "none"}, {"text": " "}, {"role": "tester"}, {"kind": "lesson"}):
        await api("POST", "/memory", body | wrong, expect=400)
    entry = await api("POST", "/memory", body, expect=201)
    await api("POST", "/memory", {"text": "Answer briefly."})
    assert not (await api("PUT", f"/memory/{entry['id']}", entry | {"enabled": False}))["enabled"]
    reply = await api.send("GET", "/memory?q=CENTS")
    assert ([one["id"] for one in reply.body], reply.headers["X-Total-Count"]) == ([entry["id"]], "1")
    await api("DELETE", f"/memory/{entry['id']}", expect=204)
    await api("GET", f"/memory/{entry['id']}", expect=404)
    task = held_task(engine)
    await briefing(engine, task)
    assert (await api("GET", f"/tasks/{task.id}/memory"))[0]["entries"][0]["text"] == "Answer briefly."
