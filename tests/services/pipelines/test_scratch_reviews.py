"""A pipeline with no project is reviewed like any other, on a copy of its folder."""

import sys
from pathlib import Path

import pytest

from tests.services.test_reviews import FIXES, REJECTS_BAD
from tests.support.agents import scripted_agent
from tests.support.inbox import start_pipeline
from tests.support.waiting import reaches, until


@pytest.fixture
def start(engine):
    author = scripted_agent(engine).id

    def start(code, judge=REJECTS_BAD):
        reviewer = scripted_agent(engine, name="Judge", command=[sys.executable, "-c", judge]).id
        stage = ("Write", code, {"agent_id": author, "reviewers": [reviewer]})
        pipeline = start_pipeline(engine, stage, project_id=None)
        return pipeline, engine.pipelines.get(pipeline.id).stages[0].task

    return start


def verdicts(engine, stage):
    return [verdict.state for verdict in engine.reviews.verdicts(stage.id)]


async def test_it_is_rejected_fixed_and_approved_and_the_reviewer_cannot_touch_it(engine, home, start):
    pipeline, stage = start(FIXES)
    done = await reaches(engine, pipeline, "completed")
    assert verdicts(engine, stage) == ["rejected", "approved"]
    await until(lambda: list(home.scratch.iterdir()) == [Path(done.worktree_path)])
    assert Path(done.worktree_path, "code").read_text() == "good"


async def test_an_approval_does_not_stand_for_later_work(engine, start):
    pipeline, stage = start(
        "write('code', 'bad' if 'spoil' in later and 'it is bad' not in later else 'good')"
    )
    await reaches(engine, pipeline, "completed")
    engine.tasks.revise(stage.id, "spoil it")
    await reaches(engine, pipeline, "completed")
    assert verdicts(engine, stage) == ["approved", "rejected", "approved"]


async def test_the_person_decides_after_three_rounds(engine, start):
    pipeline, stage = start("write('code', 'bad')")
    (item,) = await until(engine.inbox.open_items)
    assert "after 3 of 3 rounds" in item.text and verdicts(engine, stage) == ["rejected"] * 3
    assert engine.tasks.get(pipeline.id).needs_you


async def test_the_reviewer_sees_the_message_the_files_and_the_links_but_no_pipe(engine, start):
    code = "os.mkdir('d'); write('d/a', 'A'); os.symlink('d', 'link'); os.mkfifo('pipe'); print('6' + '7 in all')"
    judge = """
import os, sys
prompt = sys.stdin.read()
assert '67 in all' in prompt and 'link\\nd/a' in prompt
assert (sorted(os.listdir()), os.readlink('link'), open('d/a').read()) == (['d', 'link'], 'd', 'A')
print('{"verdict": "approved"}')
"""
    pipeline, stage = start(code, judge)
    await reaches(engine, pipeline, "completed")
    assert verdicts(engine, stage) == ["approved"]
