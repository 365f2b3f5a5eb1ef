"""Whatever the person does to a contest, in any order, each attempt's work can still be picked."""

import inspect
import random
from contextlib import suppress

import pytest

from agentcal_desktop.domain.errors import Conflict
from tests.support.contests import add_contest, awaits
from tests.support.waiting import until


@pytest.mark.parametrize("seed", range(2))
async def test_no_order_of_decisions_loses_an_attempt(engine, bench, seed):
    dice, contest = random.Random(seed), add_contest(engine, "touch 0.txt", "touch 1.txt")
    attempts = await awaits(engine, contest)

    def pick(task_id):
        return engine.contests.pick(task_id, dice.choice(attempts).id)

    async def attempt(action):
        with suppress(Conflict):
            if inspect.isawaitable(outcome := action(contest.id)):
                await outcome

    back = [engine.tasks.restore, engine.discards.bring_back]
    away = [engine.tasks.archive, engine.discards.discard, engine.tasks.kill, engine.contests.undo_pick]
    for action in dice.choices([pick, pick, *away, *back, *back], k=30):
        await attempt(action)
        now = bench.now(contest)
        assert now.needs_you == ("pick" in now.actions)
    for action in back:
        await attempt(action)
    for number, one in enumerate(attempts):
        await engine.contests.pick(contest.id, one.id)
        await until(lambda: bench.now(contest).landing == "ready")
        assert bench.files(bench.now(contest).branch) == {f"{number}.txt"}
