import asyncio
import threading
from datetime import UTC, datetime, timedelta

import pytest
from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt
from PySide6.QtWidgets import QAbstractScrollArea

from agentcal_desktop.domain.states import Status, TaskKind
from agentcal_desktop.views.task_panel.thread import AT_A_TIME
from agentcal_desktop.views.widgets.labels import Pill
from tests.support.agents import add_project, add_task, scripted_agent
from tests.support.panel import add_run, append_log, ask_approval, held_task, set_columns
from tests.support.qt import button, buttons, click, press, texts, type_into, visible
from tests.support.task_panel import open_tab, said
from tests.support.waiting import reaches, until

LONG = "\n\n".join(f"Paragraph {number}" for number in range(60))


def finished_turn(engine, task, number, result):
    add_run(
        engine,
        task,
        number=number,
        purpose="agent",
        outcome="succeeded",
        result=result,
        ended_at=datetime.now(UTC),
    )


def is_in_view(widget, thread):
    return thread.viewport().rect().contains(QRect(widget.mapTo(thread.viewport(), QPoint()), widget.size()))


@pytest.fixture
async def live(engine, panel, context):
    """A task whose first turn goes on, as far as the conversation knows."""
    task = held_task(engine, description="What was asked")
    append_log(engine, task, [("message", "Starting")])
    panel.show_task(task.id)
    await until(lambda: said(panel) == ["Starting"])
    return task


async def test_a_turn_grows_in_place_and_unfolds(engine, panel, context):
    task = held_task(engine)
    finished_turn(engine, task, 1, "Done.")
    append_log(engine, task, [("tool", "pytest", {"tool": "run"}), ("output", "Failed.", {"level": "warn"})])
    panel.show_task(task.id)
    commands = (await until(lambda: buttons(panel, "Ran 1 command")))[0]
    assert commands.accessibleDescription() == "1 failed" and "pytest" not in texts(panel)
    press(commands, Qt.Key.Key_Return)
    assert "pytest" in texts(panel)
    more = [
        ("tool", "ruff", {"tool": "run"}),
        ("tool", "src/a.py", {"tool": "edit"}),
        ("plan", "[x] Fix\n[ ] Test"),
    ]
    append_log(engine, task, more)
    await until(lambda: "ruff" in texts(panel))
    for name, detail in (("Changed 1 file", "src/a.py"), ("Plan: 1 of 2 done", "Test")):
        click(button(panel, name))
        assert detail in texts(panel)


async def test_it_follows_the_end_only_while_the_person_is_there(engine, panel, live):
    thread, bar = panel.conversation, panel.conversation.verticalScrollBar()
    append_log(engine, live, [("message", LONG)])
    await until(lambda: bar.value() == bar.maximum() > 500)
    assert "A task" in texts(panel)  # the title has moved to the header
    bar.setValue(100)
    before = bar.maximum()
    ask_approval(engine, live, "Which?", ["this"], kind="question")
    await until(lambda: bar.maximum() > before)
    assert bar.value() == 100
    click(button(thread, "Needs you"))
    await until(lambda: is_in_view(panel.approval, thread))


async def test_a_long_task_shows_its_last_turns_and_opens_where_its_result_begins(engine, panel, context):
    task = held_task(engine)
    for number in range(1, AT_A_TIME + 3):
        finished_turn(engine, task, number, f"Turn {number}")
    finished_turn(engine, task, 99, LONG)
    set_columns(engine, task, status=Status.COMPLETED)
    panel.show_task(task.id)
    thread = panel.conversation
    last = await until(lambda: thread.entries.views.get("run-99"))
    await until(lambda: thread.verticalScrollBar().value() and is_in_view(last.name, thread))
    assert len(said(panel)) == AT_A_TIME
    assert not [one for one in visible(thread, QAbstractScrollArea) if one.verticalScrollBar().isVisible()]
    click(button(thread, "Show earlier"))
    assert "Turn 1" in said(panel) and not buttons(thread, "Show earlier")


async def test_while_a_slow_log_is_read_nothing_of_the_last_task_stays(engine, panel, live, monkeypatch):
    other, release, read = held_task(engine, "Another"), threading.Event(), engine.conversations.read
    finished_turn(engine, other, 1, "Its own result")
    monkeypatch.setattr(engine.conversations, "read", lambda task_id: release.wait() and read(task_id))
    type_into(panel.reply.message, "For the first")
    panel.show_task(other.id)
    try:
        await asyncio.sleep(0)
        assert (panel.title.text(), said(panel)) == ("A task", ["Starting"])
        await until(lambda: panel.title.text() == "Another")
        assert (said(panel), panel.description.source(), panel.reply.message.text()) == ([], "", "")
        assert "Reading the log…" in texts(panel)
    finally:
        release.set()
    await until(lambda: said(panel) == ["Its own result"])


async def test_checks_and_reviews_are_labelled_and_each_run_leads_to_its_lines(engine, panel, repo, context):
    author = scripted_agent(engine)
    verdict = '{"verdict": "approved", "summary": "Sound.", "findings": []}'
    reviewer = scripted_agent(engine, name="Critic", command=["echo", verdict])
    await add_project(
        engine, repo, setup_command="echo ready", check_command="echo fine", reviewers=[reviewer.id]
    )
    task = add_task(engine, "write('a'); print('Wrote it')", agent_id=author.id)
    context.open_task(task.id)
    await reaches(engine, task, "completed")
    await until(lambda: said(panel) == ["Wrote it", "Sound."])
    names = [text for text in texts(panel.conversation.entries) if " · " not in text]
    assert names == ["Set-up", "Script", "Check", "Review", "Critic"]
    click(buttons(panel, "Show in the log")[1])
    table = panel.activity.log.table
    await until(lambda: table.isVisible() and table.currentIndex().data() == "Wrote it")
    open_tab(panel, "Conversation")
    click(button(panel, "Open this review"))
    await until(lambda: said(panel) == ["Sound."])
    assert [pill.text() for pill in visible(panel.conversation.entries, Pill)] == ["Approved"]


async def test_the_reply_box_says_what_a_message_would_do(engine, panel, context):
    task, reply = held_task(engine), panel.reply
    context.open_task(task.id)
    await context.settled()
    assert reply.hint.text() == "The agent gets this when it starts"
    type_into(reply.message, "Mind the tests")
    click(reply.send)
    await until(lambda: said(panel) == ["Mind the tests"])
    assert "Not delivered yet" in [pill.text() for pill in visible(panel, Pill)]
    set_columns(engine, task, status=Status.COMPLETED)
    await until(lambda: reply.send.text() == "Revise")
    engine.tasks.archive(task.id)
    await until(reply.isHidden)


async def test_a_command_waits_for_approval_and_is_then_rejected(engine, panel, live):
    add_run(engine, live, number=1, purpose="agent")
    asked = ("request", "Run: rm -r build", {"id": "a", "key": "run:rm"})
    append_log(engine, live, [("tool", "rm -r build", {"tool": "run", "call": "1"}), asked])
    await until(lambda: buttons(panel, "1 command waits for approval"))
    declined = ("output", "Declined.", {"level": "warn", "call": "1"})
    append_log(engine, live, [("answer", "Rejected.", {"id": "a"}), declined])
    (line,) = await until(lambda: buttons(panel, "1 command rejected"))
    assert not line.accessibleDescription()


async def test_the_time_and_the_cost_are_those_of_all_the_work(engine, panel, context):
    task, review, start = held_task(engine), held_task(engine), datetime.now(UTC)
    set_columns(engine, review, kind=TaskKind.REVIEW, parent_id=task.id, status=Status.COMPLETED)
    for one, number, seconds in ((task, 1, 7), (task, 2, 4), (review, 1, 30)):
        times = {"started_at": start, "ended_at": start + timedelta(seconds=seconds)}
        add_run(engine, one, number=number, purpose="agent", outcome="succeeded", cost_usd=0.5, **times)
    set_columns(engine, task, status=Status.COMPLETED, actual_duration_min=4 / 60, cost_usd=1)
    panel.show_task(task.id)
    await context.settled()
    assert panel.conversation.property_line.facts.text().endswith("11 s · $1.50")
    assert engine.tasks.get(task.id).actual_duration_min == 4 / 60


async def test_a_new_placeholder_is_painted_at_once(panel, live, qapp):
    class Painted(QObject):
        height = 0

        def eventFilter(self, watched, event):
            if event.type() is QEvent.Type.Paint:
                self.height = event.rect().height()
            return False

    box, painted = panel.reply.message, Painted()
    qapp.processEvents()
    box.viewport().installEventFilter(painted)
    box.setPlaceholderText("Other words")
    await until(lambda: painted.height == box.viewport().height())
