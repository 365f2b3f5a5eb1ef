"""A pipeline needs the person while one of its stages does."""

import json

import pytest

from agentcal_desktop.services.inbox.digest import waiting_count
from tests.support.agents import script, scripted_agent
from tests.support.inbox import start_pipeline
from tests.support.waiting import reaches, until


@pytest.fixture
async def gated(engine):
    scripted_agent(engine)
    pipeline = start_pipeline(engine, ("One", "", {"gate": "human"}), ("Two", "", {}), project_id=None)
    await until(engine.inbox.open_items)
    return pipeline


async def test_at_a_gate_it_needs_you_and_is_counted_once(engine, gated):
    assert engine.tasks.get(gated.id).needs_you
    assert (engine.system.status().tasks.needs_you, waiting_count(engine.store)) == (1, 1)
    engine.inbox.answer(engine.inbox.open_items()[0].id, "approve")
    assert not engine.tasks.get(gated.id).needs_you
    await reaches(engine, gated, "completed")


async def test_once_cancelled_it_needs_nobody(engine, gated):
    killed = await engine.tasks.kill(gated.id)
    assert (killed.status, killed.needs_you) == ("failed", False)


async def test_it_needs_you_until_the_last_stage_is_answered(engine):
    scripted_agent(engine)
    tasks = [{"key": key, "title": key, "files": [key]} for key in "ab"]
    pipeline = start_pipeline(
        engine,
        ("Plan", f"print({json.dumps({'tasks': tasks})!r})", {"plans": 2}),
        ("Merge", "", {"each_task": [{"name": "Do", "prompt": script(""), "gate": "human"}]}),
        project_id=None,
    )
    await until(lambda: len(engine.inbox.open_items()) == 2)
    for item, still in zip(engine.inbox.open_items(), (True, False), strict=True):
        engine.inbox.answer(item.id, "approve")
        assert engine.tasks.get(pipeline.id).needs_you is still
