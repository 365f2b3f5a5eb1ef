"""Rewinding forks the real CLIs' conversations."""

import threading
from pathlib import Path

import pytest

from agentcal_desktop.services.features.rewind.inputs import RewindInput
from tests.support.real_clis import BOTH
from tests.support.repos import git
from tests.support.waiting import log_text, reaches, until


async def rewound(engine, task, number, message):
    await engine.rewinds.rewind(task.id, RewindInput(run_number=number, message=message))
    return await reaches(engine, task, "completed", seconds=90)


@pytest.mark.parametrize("kind", ["codex", "claude", "gemini"])
async def test_the_model_gets_the_earlier_turn_and_not_the_later(engine, repo, cli, start):
    cli.script(cli.write("one.txt", "apricot\n"), cli.say("Wrote the first."))
    task = await reaches(engine, await start(cli), "completed", seconds=90)
    cli.script(cli.write("two.txt", "banana\n"), cli.say("Wrote the second."))
    engine.tasks.revise(task.id, "Now the yellow one.")
    await reaches(engine, task, "completed", seconds=90)
    forks = cli.kind != "gemini"
    assert [one.can_fork for one in engine.rewinds.checkpoints(task.id)] == [True, forks, True]

    cli.script(cli.write("three.txt", "cherry\n"), cli.say("Wrote the third."))
    task = await rewound(engine, task, 1, "Rather the red one.")
    sent = cli.sent_text(-1)
    assert "Wrote the first." in sent and "Rather the red one." in sent
    assert ("apricot" in sent) == forks  # only the conversation itself has the tool's call
    assert not [word for word in ("banana", "yellow", "Wrote the second") if word in sent]
    assert git(repo, "diff", "--name-only", "main", task.branch).split() == ["one.txt", "three.txt"]
    assert not Path(task.worktree_path, "two.txt").exists()
    if not forks:
        return

    cli.script(cli.say("Went on."))
    engine.tasks.revise(task.id, "Go on.")
    await reaches(engine, task, "completed", seconds=90)
    assert "cherry" in cli.sent_text(-1) and "banana" not in cli.sent_text(-1)

    cli.script(cli.say("Forward again."))
    task = await rewound(engine, task, 2, "Back to that.")
    assert "banana" in cli.sent_text(-1) and "cherry" not in cli.sent_text(-1)
    assert git(repo, "diff", "--name-only", "main", task.branch).split() == ["one.txt", "two.txt"]

    cli.script(cli.say("From a fork of a fork."))
    task = await rewound(engine, task, 3, "Once more.")
    assert "cherry" in cli.sent_text(-1) and "Went on." not in cli.sent_text(-1)

    runs = sorted(engine.tasks.runs(task.id), key=lambda run: run.number)
    assert [run.input_tokens for run in runs] == [2000, 2000, 2000, 1000, 1000, 1000]
    assert task.tokens == 9 * 1050
    if cli.kind == "claude":
        assert [run.cost_usd / runs[0].cost_usd for run in runs] == pytest.approx([1, 1, 1, 0.5, 0.5, 0.5])
    assert "could not be resumed" not in log_text(engine, task)


@BOTH
async def test_a_turn_that_was_stopped_can_be_forked(engine, repo, cli, start):
    thinking = threading.Event()
    cli.script(cli.write("one.txt", "apricot\n"), cli.say("Unheard.") | {"until": thinking})
    task = await start(cli)
    await until(lambda: len(cli.server.requests) == 2, 90)
    await engine.tasks.kill(task.id)
    thinking.set()
    cli.script(cli.write("two.txt", "banana\n"), cli.say("Wrote the second."))
    engine.tasks.retry(task.id)
    await reaches(engine, task, "completed", seconds=90)

    cli.script(cli.say("Enough."))
    task = await rewound(engine, task, 1, "Leave it at that.")
    assert "apricot" in cli.sent_text(-1) and "banana" not in cli.sent_text(-1)
    assert git(repo, "diff", "--name-only", "main", task.branch) == "one.txt"
