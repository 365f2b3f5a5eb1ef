"""What Codex does besides one plain turn: questions, sub-agents, and an older version's echoes."""

import sys
import threading
from pathlib import Path

import pytest

from tests.support.waiting import log_text, logs, reaches, until

pytestmark = pytest.mark.parametrize("kind", ["codex"])

COLOUR = {"title": "Which colour?", "options": ["red", "teal"]}
SLEEP = {"namespace": "clock", "tool": "sleep", "input": {"duration_ms": 4 * 3_600_000}}


def tool(name, namespace="functions", **arguments):
    return {"namespace": namespace, "tool": name, "input": arguments}


def is_waiting(engine, task):
    return engine.logs.folder(task.id, 1).has_open_question()


@pytest.mark.parametrize("then", [{"text": "I await your answer."}, SLEEP], ids=["ends", "sleeps"])
async def test_the_models_own_questions_wait_in_the_inbox(engine, cli, start, then):
    cli.script(
        tool("request_user_input_async", questions=[COLOUR, {"title": "Matt?"}]), then, cli.say("Painted.")
    )
    task = await start(cli)
    await until(lambda: len(engine.inbox.open_items(task.id)) == 2 and is_waiting(engine, task))
    items = {item.text: item for item in engine.inbox.open_items(task.id)}
    assert {text: item.options for text, item in items.items()} == {
        "Which colour?": ["red", "teal"],
        "Matt?": [],
    }
    engine.inbox.answer(items["Which colour?"].id, "teal")
    engine.inbox.answer(items["Matt?"].id, "Very.")

    assert (await reaches(engine, task, "completed")).result == "Painted."
    assert cli.sent_text(-1).count("The answer: teal") == cli.sent_text(-1).count("The answer: Very.") == 1


async def test_an_answer_reaches_a_model_that_is_still_at_work(engine, cli, start, tmp_path):
    gate = tmp_path / "gate"
    cli.script(tool("send_message_to_user_async", message="Which colour?"))
    cli.script(cli.run(f"until [ -e {gate} ]; do sleep 0.05; done"), cli.say("Painted.") | {"repeat": True})
    task = await start(cli)
    await logs(engine, task, "until [")
    assert not is_waiting(engine, task)  # so its time limits run
    engine.inbox.answer(engine.inbox.open_items(task.id)[0].id, "teal")
    await logs(engine, task, "Answered: teal")
    gate.touch()
    await reaches(engine, task, "completed")
    assert cli.sent_text(-1).count("The answer: teal") == 1


async def test_a_question_that_codex_itself_waits_on(engine, cli, start):
    cli.config.write_text(f"features.default_mode_request_user_input = true\n{cli.config.read_text()}")
    options = [{"label": colour, "description": ""} for colour in COLOUR["options"]]
    question = {"id": "colour", "header": "Colour", "question": "Which colour?", "options": options}
    cli.script(cli.use("request_user_input", {"questions": [question]}, "message_user"), cli.say("Painted."))
    task = await start(cli)
    (item,) = await until(lambda: engine.inbox.open_items(task.id))
    assert (item.text, item.options) == ("Which colour?", ["red", "teal"])
    engine.inbox.answer(item.id, "Ochre.")
    await reaches(engine, task, "completed")
    assert "Ochre." in cli.sent_text(1)


async def test_a_run_that_may_not_ask_is_told_so_once(engine, cli, start):
    def reply(_request):
        asks = len(cli.server.requests) < 4
        return (tool("request_user_input_async", questions=[COLOUR]) if asks else cli.say("Red.")) | {
            "repeat": True
        }

    cli.script(reply)
    await reaches(engine, await start(cli, may_ask=False), "completed")
    assert cli.sent_text(-1).count("Nobody can answer") == 1


async def test_a_script_that_asks_the_person_does_not_yield_by_itself(engine, cli, start):
    cli.script(cli.say("Done."))
    await reaches(engine, await start(cli), "completed")
    assert "Defaults to 604800000 ms" in cli.sent_text(0)


@pytest.mark.parametrize("then", [{"text": "I await your answer."}, SLEEP], ids=["ends", "sleeps"])
async def test_a_question_that_the_model_left_running_is_still_waited_for(engine, cli, start, then):
    ask = cli.call("ask_person", question="Which colour?")
    ask["input"] = f'// @exec: {{"yield_time_ms": 300}}\n{ask["input"]}'
    cli.script(ask, then, cli.say("Painted."))
    task = await start(cli, tools=True)
    (question,) = await until(lambda: engine.inbox.open_items(task.id), 90)
    await logs(engine, task, then.get("text", "sleep"))
    engine.inbox.answer(question.id, "teal")

    assert (await reaches(engine, task, "completed")).result == "Painted."
    assert cli.sent_text(-1).count("The answer: teal") == 1


def with_sub_agent(cli, parent, child):
    def reply(request):
        is_child = "/root/helper" in request["client_metadata"]["x-codex-turn-metadata"]
        return (child if is_child else parent).pop(0) | {"repeat": True}

    parent.insert(0, tool("spawn_agent", "collaboration", task_name="helper", message="Write it."))
    cli.script(reply)


async def test_a_sub_agent_is_waited_for_and_counted_and_stays_counted(engine, cli, start):
    slow = threading.Event()
    parent = [cli.say("It is on its way."), cli.say("All done."), cli.say("Revised.")]
    with_sub_agent(
        cli, parent, [cli.write("late.txt", "late\n") | {"until": slow}, cli.say("I wrote late.txt.")]
    )
    task = await start(cli)
    await logs(engine, task, "Waiting for Codex's sub-agents")
    slow.set()
    task = await reaches(engine, task, "completed")

    assert Path(task.worktree_path, "late.txt").exists() and "I wrote late.txt." in cli.sent_text(-1)
    assert (task.result, task.tokens) == ("All done.", 5 * 1050)
    engine.tasks.revise(task.id, "Once more.")
    assert (await reaches(engine, task, "completed")).tokens == 6 * 1050


async def test_an_older_codex_gets_a_redirect_once_and_is_named(engine, cli, start):
    thinking = threading.Event()
    cli.argv = [sys.executable, str(Path(__file__).with_name("older_codex.py")), *cli.argv]
    cli.script(cli.run("true") | {"until": thinking}, cli.say("Done.") | {"repeat": True})
    task = await start(cli)
    await until(lambda: cli.server.requests)
    engine.tasks.redirect(task.id, "Use tabs.")
    commands = engine.logs.folder(task.id, 1).commands_path
    await until(lambda: commands.exists() and "Use tabs." in commands.read_text())
    thinking.set()
    await reaches(engine, task, "completed")

    assert cli.sent_text(-1).count("Use tabs.") == 1 and len(cli.server.requests) <= 3
    assert [message.delivery for message in engine.tasks.messages(task.id)] == ["delivered"]
    assert log_text(engine, task).count("Codex 0.120.0 is too old") == 1
