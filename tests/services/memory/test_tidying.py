import json
import sys
from datetime import timedelta

import pytest

from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.services.features.memory import tidying
from agentcal_desktop.services.support.inputs import AgentInput
from agentcal_desktop.store.tables import utc_now
from tests.support.memory import amend, briefing, ended_run, kept, remember
from tests.support.panel import held_task
from tests.support.waiting import logs, reaches, until

# A tidy-up waits for the file that holds its answer. Any other task ends at once.
AGENT = """
import os, sys, time
if "archived_tasks" in sys.stdin.read():
    print("thinking", flush=True)
    while not os.path.exists(sys.argv[1]):
        time.sleep(0.01)
    print(open(sys.argv[1]).read())
"""


@pytest.fixture
def answer(engine, shop, tmp_path):
    path = tmp_path / "answer.json"
    command = [sys.executable, "-S", "-c", AGENT, str(path)]
    engine.agents.update(engine.agents.all()[0].id, AgentInput.parse({"command": command}))

    def answer(**value):
        path.with_suffix(".new").write_text(json.dumps(value))
        path.with_suffix(".new").rename(path)

    return answer


@pytest.fixture
def after_idling(engine, configure, monkeypatch):
    """Lets the idle time pass once, and gives the tidy-up when it is at work."""

    async def after_idling():
        with monkeypatch.context() as patch:
            patch.setattr(tidying, "utc_now", lambda: utc_now() + timedelta(minutes=31))
            configure(memory_tidy_after_idle_min=30)
            [task] = await until(lambda: tidy_ups(engine))
        await logs(engine, task, "thinking")
        return task

    return after_idling


def tidy_ups(engine):
    return [task for task in engine.tasks.matching(TaskQuery()) if task.kind == "tidy"]


def archive(engine, project, result):
    task = held_task(engine, project_id=project.id)
    ended_run(engine, task, result=result)
    engine.tasks.archive(task.id)


async def test_it_merges_and_learns_within_one_project(engine, shop, bank, answer, after_idling):
    first, other = engine.projects.all()
    for text in ("Money is in cents.", "Store amounts as cents."):
        remember(engine, text, first)
    remember(engine, "The vault code is in vault.py.", other)
    archive(engine, first, "The build needed a warm cache.")
    archive(engine, other, "Opened the vault.")
    assert tidy_ups(engine) == []
    task = await after_idling()
    lessons = [{"text": "Warm the cache.", "general": False}, {"text": "Caches matter.", "general": True}]
    answer(merges=[{"numbers": [1, 2], "text": "Amounts are integer cents."}], lessons=lessons)
    await reaches(engine, task, "completed")
    prompt = engine.logs.prompts(task.id)[0].text
    assert "warm cache" in prompt
    assert "vault" not in prompt
    own = {entry.text: entry.enabled for entry in kept(engine) if entry.project_id == first.id}
    assert sorted(text for text, on in own.items() if on) == ["Amounts are integer cents.", "Warm the cache."]
    assert len(own) == 4
    assert ["Caches matter." in item.text for item in engine.inbox.open_items()] == [True]
    told = await briefing(engine, held_task(engine, project_id=other.id))
    assert "ache" not in told
    assert "cents" not in told


async def test_an_entry_that_the_person_changed_meanwhile_is_not_merged(engine, answer, after_idling):
    entry, _ = remember(engine, "Be brief."), remember(engine, "Answer briefly.")
    task = await after_idling()
    amend(engine, entry, text="Be thorough.")
    answer(merges=[{"numbers": [1, 2], "text": "Keep it short."}], lessons=[])
    await reaches(engine, task, "completed")
    assert {(one.text, one.enabled) for one in kept(engine)} == {
        ("Be thorough.", True),
        ("Answer briefly.", True),
    }


async def test_it_yields_its_slot_to_real_work(engine, shop, configure, answer, after_idling):
    configure(max_concurrent_agents=1)
    archive(engine, shop, "Done.")
    task = await after_idling()
    work = held_task(engine)
    assert engine.tasks.get(task.id).status == "running"
    engine.tasks.spawn(work.id)
    await reaches(engine, work, "completed")
    stopped = engine.tasks.get(task.id)
    assert (stopped.status, stopped.unseen, len(tidy_ups(engine))) == ("failed", False, 1)
