from datetime import UTC, datetime, timedelta

import pytest

from tests.support.agents import limit_agent
from tests.support.contests import add_contest, awaits, judge, rival
from tests.support.waiting import until


async def test_the_judge_sees_each_attempt_and_ranks_but_does_not_pick(engine, bench, tmp_path):
    await bench.checks_imports()
    ranker = judge(engine, heard := tmp_path / "heard", [3, 1])
    again = rival(engine, "echo alpha > a.txt; echo Said one.", "echo more >> a.txt", name="Secret")
    contest = add_contest(engine, again, "exit 1", "echo gamma > c.txt", judge=ranker.id)
    first, *_ = await awaits(engine, contest)
    found = await engine.contests.get(first.id)
    assert [(one.rank, one.reason) for one in found.attempts] == [
        (2, "Reason 1."),
        (None, None),
        (1, "Reason 3."),
    ]
    assert [one.can_be_picked for one in found.attempts] == [True, False, True]
    assert (found.attempts[0].size.files, found.attempts[0].size.additions) == (1, 1)
    assert found.task.picked_id is None
    for part in ("+alpha", "+gamma", "Said one.", "check passed", "did not complete"):
        assert part in heard.read_text()
    assert "Secret" not in heard.read_text()

    engine.tasks.revise(first.id, "Again.")
    await awaits(engine, contest)
    assert "+more" in heard.read_text()
    assert (await engine.contests.get(contest.id)).judge.id != found.judge.id


@pytest.mark.parametrize("answer", ["I like both.", [1, 1]])
async def test_an_unreadable_ranking_does_not_block_the_pick(engine, bench, tmp_path, answer):
    contest = add_contest(engine, "touch a", "touch b", judge=judge(engine, tmp_path / "heard", answer).id)
    first, _ = await awaits(engine, contest)
    found = await engine.contests.get(contest.id)
    assert (found.judge.status, [one.rank for one in found.attempts]) == ("failed", [None, None])
    assert (await engine.contests.pick(contest.id, first.id)).status == "completed"


async def test_a_judge_that_cannot_run_is_not_awaited_and_ends_with_the_pick(engine, bench, tmp_path):
    ranker = judge(engine, tmp_path / "heard", [1, 2])
    limit_agent(engine, ranker, datetime.now(UTC) + timedelta(days=1))
    contest = add_contest(engine, "touch a", "touch b", judge=ranker.id)
    first, _ = await awaits(engine, contest)
    waiting = (await engine.contests.get(contest.id)).judge
    assert waiting.waiting.reason == "usage_limit"
    await engine.contests.pick(contest.id, first.id)
    await until(lambda: bench.now(waiting).end_reason == "stopped")
