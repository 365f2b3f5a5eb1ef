from datetime import UTC, datetime

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from agentcal_desktop.domain.errors import NotFound
from agentcal_desktop.services.support.inputs import AgentInput
from agentcal_desktop.views.widgets.dialogs import Question
from agentcal_desktop.views.widgets.growing import PlainText
from agentcal_desktop.views.widgets.labels import Pill
from tests.support.agents import add_task, scripted_agent
from tests.support.panel import add_run, edit_elsewhere, held_task, set_columns
from tests.support.qt import (
    button,
    buttons,
    click,
    compose,
    pick_from_menu,
    press,
    shown,
    texts,
    type_into,
    visible,
)
from tests.support.task_panel import open_tab, said
from tests.support.terminal import Witness, stand_in_terminal
from tests.support.waiting import logs, reaches, until

BUSY = "print('ready'); time.sleep(60)"


def offered(panel):
    return [each.text() for each in visible(panel.controls, QPushButton)]


def choose_action(panel, name):
    click(button(panel, "More actions"))
    pick_from_menu(panel, name)


def pills(root):
    return [pill.text() for pill in visible(root, Pill)]


@pytest.fixture
async def running(engine, panel):
    scripted_agent(engine)
    task = add_task(engine, "print(prompt.rpartition('# ' + 'end')[2]); " + BUSY, project_id=None)
    panel.show_task(task.id)
    await logs(engine, task, "ready")
    return task


async def test_spawn_kill_and_retry_and_the_story_they_leave(engine, panel, context):
    scripted_agent(engine)
    task = add_task(engine, BUSY, hold=True, project_id=None)
    panel.show_task(task.id)
    await context.settled()
    assert offered(panel) == ["Start"]
    click(button(panel, "Start"))
    await logs(engine, task, "ready")
    assert (panel.status.text(), offered(panel)) == ("Running", ["Stop"])
    assert "try 1 of 4" in panel.properties.progress.text()

    click(button(panel, "Stop"))
    await until(lambda: panel.status.text() == "Stopped")
    assert (panel.status.tone, engine.tasks.get(task.id).status) == ("archived", "failed")
    assert panel.notice.text == engine.tasks.get(task.id).error
    edit_elsewhere(engine, task, description="print('All done')\n# end")
    click(button(panel, "Retry"))
    await context.settled()
    await reaches(engine, task, "completed")
    await context.settled()
    await until(lambda: said(panel) == ["All done"])
    assert pills(panel.conversation.entries) == ["Stopped"] and not panel.notice.isVisible()

    open_tab(panel, "History")
    told = await until(lambda: texts(panel.activity.history))
    story = [text for text in told if text in ("Created", "Started", "Stopped", "Queued again", "Completed")]
    assert story == ["Completed", "Started", "Queued again", "Stopped", "Started", "Created"]
    assert not [text for text in told if "Failed" in text or "_" in text]
    assert any(text.startswith("You · ") for text in told)


async def test_a_redirect_of_several_lines_is_pending_and_then_delivered(engine, panel, running, context):
    box = panel.reply.message
    type_into(box, "first")
    press(box, Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClicks(box, "second")
    press(box, Qt.Key.Key_Return)
    await context.settled()
    assert box.text() == "" and "first\nsecond" in said(panel)
    await until(lambda: any(text.endswith(" · Delivered") for text in texts(panel.conversation)))
    assert [(m.text, m.delivery) for m in engine.tasks.messages(running.id)] == [
        ("first\nsecond", "delivered")
    ]
    open_tab(panel, "Log")
    model = panel.activity.log.model
    await until(lambda: "receipt" in [model.entry(row).line.kind for row in range(model.rowCount())])


async def test_enter_while_composing_sends_nothing(engine, panel, running, context):
    type_into(panel.reply.message, "use ")
    compose(panel.reply.message, "zhong")
    press(panel.reply.message, Qt.Key.Key_Return)
    await context.settled()
    assert engine.tasks.messages(running.id) == []


async def test_a_refused_redirect_keeps_its_text_even_across_tasks(engine, panel, running, errors, context):
    box = panel.reply.message
    type_into(box, "too late")
    with engine.store.write() as transaction:  # the window has not heard of it yet
        transaction.task(running.id).kill_requested = True
    press(box, Qt.Key.Key_Return)
    await context.settled()
    assert "not running" in errors[0]
    panel.show_task(held_task(engine).id)
    await context.settled()
    assert box.text() == ""
    panel.show_task(running.id)
    await context.settled()
    assert (box.isVisible(), box.text()) == (True, "too late")


async def test_a_redirect_that_never_arrived_says_so(engine, panel, running, context):
    type_into(panel.reply.message, "one more thing")
    click(button(panel, "Redirect"))
    await context.launch(engine.tasks.kill(running.id))  # right behind the redirect
    await until(lambda: "Not delivered" in pills(panel))
    assert "one more thing" in said(panel)


async def test_archive_restore_edit_and_kill_a_queued_task(engine, context, panel):
    task, edits = held_task(engine), []
    context.edit_task_requested.connect(edits.append)
    panel.show_task(task.id)
    await context.settled()
    choose_action(panel, "Archive")
    await context.settled()
    assert engine.tasks.get(task.id).status == "archived"
    click(button(panel, "Restore"))
    await context.settled()
    choose_action(panel, "Edit")
    assert (engine.tasks.get(task.id).status, edits) == ("queued", [task.id])
    choose_action(panel, "Stop")
    await reaches(engine, task, "failed")


async def test_delete_asks_first_and_closes_the_panel(engine, context, panel, errors):
    task = held_task(engine)
    context.open_task(task.id)
    await context.settled()
    choose_action(panel, "Delete")
    click(button(await shown(panel, Question), "Cancel"))
    assert engine.tasks.get(task.id)
    choose_action(panel, "Delete")
    click(button(await shown(panel, Question), "Delete"))
    await until(lambda: not panel.isVisible())
    with pytest.raises(NotFound):
        engine.tasks.get(task.id)
    assert errors == []


async def test_a_turn_shows_its_agent_duration_usage_and_error(engine, panel, context):
    agent, task = scripted_agent(engine), held_task(engine)
    start, end = (datetime(2026, 3, 11, 9, minute, tzinfo=UTC) for minute in (0, 12))
    facts = {
        "agent_id": agent.id,
        "started_at": start,
        "ended_at": end,
        "input_tokens": 900,
        "output_tokens": 50,
    }
    add_run(engine, task, number=1, purpose="agent", outcome="timed_out", error="<i>Too slow</i>", **facts)
    panel.show_task(task.id)
    await context.settled()
    turns = panel.conversation.entries
    await until(lambda: pills(turns) == ["Timed out"])
    name, facts = texts(turns)
    assert name == "Script" and facts.startswith("Turn 1 · 12 min · 950 tokens · cost unknown · ")
    assert visible(turns, PlainText)[0].toPlainText() == "<i>Too slow</i>"


@pytest.mark.parametrize(
    ("kind", "status", "arguments"),
    [
        ("codex", "failed", ["resume", "c-1"]),
        ("claude", "completed", ["--resume", "c-1"]),
        ("codex", "queued", []),
    ],
)
async def test_the_terminal_continues_the_conversation_unless_agentcal_may(
    engine, panel, tmp_path, kind, status, arguments, context
):
    folder = tmp_path / "work tree"
    folder.mkdir()
    witness = Witness(tmp_path, only_in=folder)
    engine.environment.update(TERMINAL=str(stand_in_terminal(tmp_path)), SHELL=str(witness.program))
    agent = engine.agents.create(
        AgentInput.parse({"name": "A", "type": kind, "command": [str(witness.program)]})
    )
    task = held_task(engine)
    panel.show_task(task.id)
    await context.settled()
    assert not buttons(panel, "Continue in a terminal")
    add_run(
        engine, task, number=1, purpose="agent", agent_id=agent.id, outcome="failed", conversation_id="c-1"
    )
    set_columns(engine, task, status=status, worktree_path=str(folder))
    await context.settled()
    click(button(panel, "Continue in a terminal"))
    assert (await until(witness.seen))["args"] == arguments
