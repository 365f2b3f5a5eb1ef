from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from tests.support.panel import held_task, set_columns
from tests.support.qt import press, texts
from tests.support.task_panel import open_tab


async def test_an_added_tab_follows_the_task_and_can_be_withdrawn(engine, panel, context):
    activity, page, task = panel.activity, QLabel(), held_task(engine)
    activity.add_tab("Extra", page, page.setText)
    panel.show_task(task.id)
    await context.settled()
    for _ in range(activity.tabs.count()):
        press(activity.tabs, Qt.Key.Key_Right)
    assert (page.isVisible(), page.text()) == (True, task.id)
    activity.offer_tab(page, False)
    assert activity.conversation.isVisible()


async def test_an_empty_log_promises_lines_only_while_they_can_come(engine, panel, context):
    task = held_task(engine)
    panel.show_task(task.id)
    await context.settled()
    open_tab(panel, "Log")
    assert "What the agent says and does will appear here." in texts(panel.activity.log)
    set_columns(engine, task, status="completed")
    await context.settled()
    panel.show_task(task.id)
    await context.settled()
    assert "This task has no log." in texts(panel.activity.log)
