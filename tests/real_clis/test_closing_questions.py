"""A real CLI that changes nothing and ends with a question."""

import pytest

from agentcal_desktop.services.support.inputs import TaskInput
from tests.support.real_clis import BOTH
from tests.support.repos import git
from tests.support.waiting import reaches, until


@BOTH
async def test_the_answer_reaches_the_same_conversation(engine, repo, cli, start):
    cli.script(
        cli.run("ls"),
        cli.say("**Postgres or SQLite?**"),
        cli.write("db.txt", "sqlite\n"),
        cli.say("It uses SQLite now. Shall I add a migration too?"),
    )
    task = await start(cli)
    dependent = engine.tasks.create(TaskInput.parse({"title": "Next", "depends_on": [task.id]}))
    (item,) = await until(engine.inbox.open_items, seconds=90)
    assert (item.text, item.options) == ("**Postgres or SQLite?**", ["It is done"])
    assert engine.tasks.get(dependent.id).waiting.reason == "dependency"
    await engine.tasks.kill(dependent.id)
    engine.inbox.answer(item.id, "The one without a server.")
    done = await reaches(engine, task, "completed", seconds=90)
    assert git(repo, "show", f"{done.branch}:db.txt") == "sqlite"
    assert "The one without a server." in cli.sent_text(-1) and "Postgres or SQLite?" in cli.sent_text(-1)


@pytest.mark.parametrize("kind", ["claude"])
async def test_what_the_sandbox_does_to_a_scratch_folder_is_no_change(engine, cli):
    cli.register(engine)
    cli.script(cli.run("ls"), cli.say("用 Postgres 还是 SQLite？"))
    task = engine.tasks.create(TaskInput.parse({"title": "Choose", "project_id": None}))
    (item,) = await until(engine.inbox.open_items, seconds=90)
    engine.inbox.answer(item.id, "It is done")
    assert (await reaches(engine, task, "completed")).result == item.text
