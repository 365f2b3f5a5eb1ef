"""What the window does round an open task: its drafts, its commands, and the room that it takes."""

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QMenu

from agentcal_desktop.domain.states import MessageMode, Phase, SlotUse, Status
from agentcal_desktop.views.widgets.inputs import Combo
from tests.support.agents import add_project, add_task, scripted_agent
from tests.support.finished_work import lands_as, wrote
from tests.support.panel import ask_approval, held_task, set_columns
from tests.support.qt import button, buttons, press, shown, type_into, visible
from tests.support.waiting import reaches, until


async def opened(window, task):
    window.context.open_task(task.id)
    await until(lambda: window.panel.task and window.panel.task.id == task.id)
    await window.context.settled()
    await until(lambda: not window.stage.is_sliding)
    return window.panel


async def running(window, engine, **columns):
    task = held_task(engine)
    set_columns(engine, task, status=Status.RUNNING, hold=False, **columns)
    await opened(window, task)
    return task


async def command(window, name):
    await window.context.settled()
    window.open_palette()
    type_into(window.search_palette.search, f"This task: {name}")
    await window.context.settled()
    assert window.search_palette.entries[1].text == f"This task: {name}…"
    press(window.search_palette.search, Qt.Key.Key_Return)


async def test_drafts_outlive_a_change_of_language(idle_window, idle_engine):
    other = await running(idle_window, idle_engine)
    type_into(idle_window.panel.reply.message, "For the other")
    task = await running(idle_window, idle_engine)
    ask_approval(idle_engine, task, "Which?", kind="question")
    old = idle_window.panel
    await until(old.approval.isVisible)
    type_into(old.reply.message, "Use tabs")
    old.reply.mode.set_mode(MessageMode.AFTER_TURN)
    type_into(old.approval.reply, "SQLite")
    idle_window.context.set_language("zh_CN")
    await until(lambda: idle_window.panel not in (old, None) and idle_window.panel.task)
    panel = idle_window.panel
    assert (panel.reply.message.text(), panel.approval.reply.text()) == ("Use tabs", "SQLite")
    assert panel.reply.mode.mode is MessageMode.AFTER_TURN
    await opened(idle_window, other)
    assert panel.reply.message.text() == "For the other"


async def test_the_palette_leads_to_the_message_box(idle_window, idle_engine):
    task = await running(idle_window, idle_engine)
    reply = idle_window.panel.reply
    await command(idle_window, "Redirect")
    assert reply.message.hasFocus()
    set_columns(idle_engine, task, status=Status.COMPLETED)
    await until(lambda: buttons(reply, "Revise"))
    idle_window.setFocus()
    await command(idle_window, "Revise")
    assert reply.message.hasFocus()


async def test_the_palette_leads_to_the_delivery_card_and_presses_nothing(window, engine, repo):
    scripted_agent(engine)
    await add_project(engine, repo)
    panel = await opened(window, task := await wrote(engine, "a.txt"))
    for name, control in (("Discard", "Discard the work"), ("Merge", "Merge")):
        await command(window, name)
        await until(button(panel.delivery, control).hasFocus)
        assert panel.activity.changes.isVisible()
    held = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Return, Qt.KeyboardModifier.NoModifier, "", True)
    QApplication.sendEvent(window.focusWidget(), held)
    await window.context.settled()
    assert engine.tasks.get(task.id).landing == "ready"
    press(window.focusWidget(), Qt.Key.Key_Return)
    await lands_as(engine, task, "merged")
    await until(lambda: panel.task.landing == "merged")
    await command(window, "Revert")
    await until(lambda: any(each.hasFocus() for each in buttons(panel.delivery, "Revert…")))
    await window.context.backend.changes.revert(task.id)
    await until(lambda: panel.task.landing == "reverted")
    await command(window, "Bring back")
    await until(button(panel.delivery, "Bring back").hasFocus)


async def test_failed_work_is_discarded_from_the_menu(window, engine, repo):
    scripted_agent(engine)
    await add_project(engine, repo)
    task = await reaches(engine, add_task(engine, "write('a'); sys.exit(1)", max_retries=0), "failed")
    await opened(window, task)
    await command(window, "Discard")
    menu = await shown(window.panel, QMenu)
    assert menu.activeAction().text() == "Discard the work"
    menu.close()


@pytest.mark.parametrize(("kind", "words"), [("question", "your answer"), ("gate", "approval")])
async def test_a_waiting_task_says_what_it_awaits(idle_window, idle_engine, kind, words):
    task = await running(idle_window, idle_engine, phase=Phase.GATE)
    set_columns(idle_engine, task, started_at=task.created_at)
    ask_approval(idle_engine, task, "Which?", kind=kind)
    await until(idle_window.panel.approval.isVisible)
    assert idle_window.panel.conversation.property_line.facts.text().endswith(f"awaiting {words}")


@pytest.mark.parametrize("width", [1000, 1340])
async def test_toasts_keep_clear_of_the_panels_controls(idle_window, idle_engine, width):
    idle_window.resize(width, 860)
    idle_window.context.toast("The work of “a task with a long title” was discarded")
    await running(idle_window, idle_engine)
    panel, (toast,) = idle_window.panel, idle_window.toasts.shown
    assert toast.x() > 0 and toast.geometry().right() < panel.parentWidget().x()
    panel.toggle_expanded()
    await until(lambda: panel.reply.width() > 600)
    await until(lambda: toast.geometry().bottom() < panel.reply.mapTo(idle_window.stage, QPoint()).y())


async def test_filters_beside_the_panel_end_in_an_ellipsis(idle_window, idle_engine):
    idle_window.resize(1340, 860)
    idle_window.show_page("tasks")
    task = held_task(idle_engine)
    status = (await until(lambda: visible(idle_window.page, Combo)))[0]
    assert status.shown_text() == "Not archived"
    await opened(idle_window, task)
    await until(lambda: status.shown_text().endswith("…"))


async def test_the_calendar_counts_the_agents_that_the_sidebar_counts(idle_window, idle_engine):
    idle_window.show_page("day")
    await running(idle_window, idle_engine, slot=SlotUse.HELD, waiting=None)
    await running(idle_window, idle_engine, phase=Phase.GATE)
    ask_approval(
        idle_engine, await running(idle_window, idle_engine, slot=SlotUse.HELD, waiting=None), "May I?"
    )
    outlook = idle_window.page.header.outlook
    await until(lambda: "1 needs you" in outlook.accessibleName())
    await until(lambda: outlook.accessibleName().startswith("1 running"))
    await until(lambda: idle_window.sidebar.running.reading.text().startswith("1 of"))
