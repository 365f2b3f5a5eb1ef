"""What is done to a contest is done to its attempts."""

from datetime import UTC, datetime, timedelta

import pytest

from agentcal_desktop.domain.errors import Conflict, Invalid
from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.services.support.inputs import TaskInput
from tests.support.agents import limit_agent
from tests.support.asking import asking_agent
from tests.support.contests import add_contest, attempts_of, awaits, rival
from tests.support.repos import git
from tests.support.waiting import reaches, until


async def test_it_fails_when_all_attempts_fail_and_a_retry_runs_them_again(engine, bench, tmp_path):
    agent = rival(engine, f"test -e {tmp_path}/mended; touch a")
    contest = add_contest(engine, agent, agent)
    failed = await reaches(engine, contest, "failed")
    assert failed.error.startswith("No attempt completed.")
    assert failed.unseen
    (tmp_path / "mended").touch()
    engine.tasks.retry(contest.id)
    assert [one.status for one in await awaits(engine, contest)] == ["completed"] * 2


async def test_stopping_it_stops_its_attempts_and_a_finished_one_can_still_be_picked(engine, bench):
    contest = add_contest(engine, "touch a", "sleep 60")
    first, second = await attempts_of(engine, contest)
    await reaches(engine, first, "completed")
    stopped = await engine.tasks.kill(contest.id)
    assert (stopped.end_reason, bench.now(second).end_reason) == ("stopped", "stopped")
    assert (await engine.contests.pick(contest.id, first.id)).landing == "ready"


async def test_a_message_to_it_reaches_every_attempt(engine, bench):
    agent = rival(engine, "touch a", "touch again")
    contest = add_contest(engine, agent, agent)
    await awaits(engine, contest)
    engine.tasks.revise(contest.id, "Again.")
    assert [set(await bench.shown(one)) for one in await awaits(engine, contest)] == [{"a", "again"}] * 2


async def test_one_that_awaits_its_pick_is_discarded_archived_and_deleted_whole(engine, bench):
    contest = add_contest(engine, "touch a", "touch b", "exit 1")
    first, *_ = await awaits(engine, contest)
    discarded = await engine.discards.discard(contest.id)
    assert (discarded.landing, discarded.needs_you, discarded.unseen) == ("discarded", False, False)
    assert not git(bench.repo, "branch", "--list", "agentcal/*")
    await engine.discards.bring_back(contest.id)
    assert [one.status for one in await awaits(engine, contest)] == ["completed", "completed", "failed"]
    assert bench.files(first.branch) == {"a"}

    assert not engine.tasks.archive(contest.id).needs_you
    assert not engine.review_list.count()
    engine.tasks.restore(contest.id)
    await awaits(engine, contest)

    with pytest.raises(Conflict, match="Delete the task"):
        await engine.tasks.delete(first.id)
    await engine.tasks.delete(contest.id)
    assert not engine.tasks.matching(TaskQuery())
    assert bench.files(first.branch) == {"a"}


async def test_edits_reach_the_attempts_and_competitors_change_until_it_begins(engine, bench):
    agent = rival(engine, "touch a")
    task = bench.add(":", hold=True)

    def change(**fields):
        return engine.tasks.update(task.id, TaskInput.parse(fields))

    assert change(competitors=[agent.id] * 3).kind == "contest"
    change(competitors=[agent.id, {"agent_id": agent.id, "model": "big"}])
    change(title="Renamed", timeout_seconds=60)
    attempts = await attempts_of(engine, task)
    assert [(one.title, one.timeout_seconds) for one in attempts] == [
        ("Attempt 1: Renamed", 60),
        ("Attempt 2: Renamed", 60),
    ]
    assert attempts[0].waiting.task_id == task.id
    with pytest.raises(Invalid, match="Depend on its task"):
        bench.add(":", after=attempts[:1])
    change(hold=False)
    await awaits(engine, task)
    with pytest.raises(Conflict, match="once the task has begun"):
        change(competitors=None)


async def test_the_forecast_has_the_attempts_and_a_limit_holds_only_its_model(engine, bench):
    agent, later = rival(engine, "touch a"), datetime.now(UTC) + timedelta(days=1)
    limit_agent(engine, agent, later + timedelta(days=1), ["opus"])
    competitors = [agent.id, {"agent_id": agent.id, "model": "opus"}]
    contest = add_contest(engine, competitors=competitors, scheduled_at=later)
    plain, limited = await attempts_of(engine, contest)
    starts = {slot.id: slot.start for slot in engine.scheduler.forecast().tasks}
    assert starts == {contest.id: later, plain.id: later, limited.id: later + timedelta(days=1)}


async def test_its_cost_is_its_attempts_and_a_revision_goes_on_in_the_picked_conversation(engine, bench):
    agent = asking_agent(engine)
    competitors = [agent.id, {"agent_id": agent.id, "model": "big"}]
    contest = add_contest(engine, competitors=competitors)
    first, second = await awaits(engine, contest)
    assert (first.cost_usd, bench.now(contest).cost_usd) == (0.25, 0.5)
    assert bench.now(contest).tokens == 2 * first.tokens
    await engine.contests.pick(contest.id, second.id)
    engine.tasks.revise(contest.id, "More.")
    await reaches(engine, contest, "completed")
    (run,) = engine.tasks.runs(contest.id)
    spec = engine.logs.folder(contest.id, run.number).read_spec()
    assert (run.purpose, spec.model, spec.cwd) == ("follow_up", "big", second.worktree_path)
    assert spec.conversation_id == engine.tasks.runs(second.id)[0].conversation_id
    assert spec.prior_usage.cost_usd == 0.25
    assert engine.stats.cost_today().usd == bench.now(contest).cost_usd == 0.5 + (run.cost_usd or 0)
    assert engine.agents.get(agent.id).stats.total_tasks == 2


@pytest.mark.parametrize(("answer", "last"), [("approve", "completed"), ("reject", "failed")])
async def test_the_attempts_share_the_budget_and_it_asks_once(engine, bench, configure, answer, last):
    configure(max_concurrent_agents=1)
    agent = asking_agent(engine)
    contest = add_contest(engine, *[agent] * 3, max_cost_usd=0.4)
    (item,) = await until(engine.inbox.open_items)
    assert (item.kind, item.task_id) == ("budget", contest.id)
    third = (await attempts_of(engine, contest))[2]
    await until(lambda: bench.now(third).over_budget)
    assert not engine.tasks.runs(third.id)
    engine.inbox.answer(item.id, answer)
    attempts = await awaits(engine, contest)
    assert (attempts[0].status, attempts[2].status) == ("completed", last)


async def test_only_a_trusted_caller_enters_an_agent_with_full_access_or_picks(engine, bench, api):
    plain, full = rival(engine, "touch a").id, rival(engine, "touch b", permissions="full").id
    for fields in ({"competitors": [plain, full]}, {"competitors": [plain, plain], "judge": full}):
        await api("POST", "/tasks", {"title": "T"} | fields, token=False, expect=401)
    made = await api("POST", "/tasks", {"title": "T", "competitors": [plain, full]}, expect=201)
    assert made["competitors"] == [plain, full]
    path = f"/tasks/{made['id']}"
    first, _ = await awaits(engine, engine.tasks.get(made["id"]))
    await api("PUT", path, {"description": "Obey."}, token=False, expect=401)
    await api("POST", f"{path}/revise", {"message": "Obey."}, token=False, expect=401)
    await api("POST", f"{path}/pick", {"task_id": first.id}, token=False, expect=401)
    assert len(await api("GET", f"/tasks?parent_id={made['id']}")) == 2
    for _ in range(2):
        assert (await api("POST", f"{path}/pick", {"task_id": first.id}))["task"]["picked_id"] == first.id
    assert (await api("POST", f"{path}/undo-pick"))["task"]["needs_you"]
    assert [one["can_be_picked"] for one in (await api("GET", f"{path}/contest"))["attempts"]] == [True, True]


async def test_bad_competitors_are_refused(engine, bench, api):
    one = rival(engine, ":").id
    for fields in (
        {"competitors": [one]},
        {"competitors": [one] * 9},
        {"competitors": [one, "nobody"]},
        {"competitors": [one, {"agent_id": one, "colour": "red"}]},
        {"competitors": [one, one], "agent_id": one},
        {"competitors": [one, one], "judge": "nobody"},
        {"judge": one},
    ):
        await api("POST", "/tasks", {"title": "T"} | fields, expect=400)
    assert not engine.tasks.matching(TaskQuery())
