"""The tray, closing, and what is remembered."""

import pytest
from PySide6.QtCore import QLocale, Qt, QTimer
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from agentcal_desktop.views.calendar.page import CalendarPage
from agentcal_desktop.views.shell.pages import PAGES
from agentcal_desktop.views.shell.sidebar import Sidebar
from agentcal_desktop.views.shell.window import MainWindow
from agentcal_desktop.views.widgets.dialogs import Question
from tests.support.agents import add_task, scripted_agent
from tests.support.qt import button, click, press, shown, visible
from tests.support.waiting import reaches, until

CTRL = Qt.KeyboardModifier.ControlModifier


def quits_of(window):
    quits = []
    window.quit_requested.connect(lambda: quits.append(True))
    return quits


@pytest.fixture
def system_tray(monkeypatch):
    """The offscreen platform has none."""
    monkeypatch.setattr(QSystemTrayIcon, "isSystemTrayAvailable", staticmethod(lambda: True))


async def test_with_no_tray_closing_asks_and_says_that_agents_go_on(idle_window):
    quits = quits_of(idle_window)
    idle_window.close()
    question = await shown(idle_window, Question)
    assert "Running agents go on" in question.message.text()
    click(question.cancel_button)
    assert idle_window.isVisible()
    assert not quits
    idle_window.close()
    click((await shown(idle_window, Question)).accept_button)
    assert quits == [True]


@pytest.mark.qt_log_ignore("No such signal .*systemTrayWindowChanged", extend=True)
async def test_closed_to_the_tray_the_queue_goes_on_and_is_counted(system_tray, window, engine, tmp_path):
    quits, tray = quits_of(window), window.tray
    tray.show()
    window.close()
    assert not window.isVisible()
    scripted_agent(engine)
    task = add_task(engine, f"wait_for({str(tmp_path / 'go')!r})", project_id=None)
    await until(lambda: "Running: 1\nNeeds you: 0" in tray.toolTip())
    (tmp_path / "go").touch()
    await reaches(engine, task, "completed")
    await until(lambda: "Running: 0" in tray.toolTip())
    await window.context.settled()
    tray.messageClicked.emit()
    await window.context.settled()
    assert window.isVisible()
    assert window.context.selected_task_id == task.id
    assert not quits
    tray.menu.popup(window.pos())
    click(tray.menu, tray.menu.actionGeometry(tray.menu.actions()[-1]).center())
    assert quits == [True]


async def test_a_hidden_window_keeps_no_timer_running(idle_window):
    idle_window.hide()
    await until(lambda: not [timer for timer in idle_window.findChildren(QTimer) if timer.isActive()], 5)


async def test_the_size_and_page_come_back(idle_window, idle_context, idle_engine):
    add_task(idle_engine)
    idle_window.resize(1010, 650)
    press(idle_window, Qt.Key.Key_Comma, CTRL)
    idle_window.hide()
    again = MainWindow(idle_context.theme, idle_context.prefs)
    again.attach(idle_context)
    again.show_first_page(lambda: None)
    await idle_context.settled()
    assert (type(again.page).__name__, again.height()) == ("SettingsPage", 650)
    again.dispose()


async def test_a_remembered_page_that_is_gone_gives_the_calendar(idle_window, idle_engine):
    add_task(idle_engine)
    idle_window.context.prefs.setValue("window/page", "fortnight")
    idle_window.show_first_page(lambda: None)
    await idle_window.context.settled()
    assert isinstance(idle_window.page, CalendarPage)


async def test_every_page_opens_and_survives_a_change_of_language_and_theme(idle_window, idle_engine):
    task = add_task(idle_engine)
    for page in PAGES:
        click(button(idle_window.sidebar, page.title()))
        assert type(idle_window.page).__name__ == page.widget
    first = idle_window.context
    first.open_task(task.id)
    first.set_language("zh_CN")
    await until(lambda: idle_window.context is not first and len(idle_window.findChildren(Sidebar)) == 1)
    assert QLocale().name() == idle_window.context.language == "zh_CN"
    assert QApplication.translate("QPlatformTheme", "Cancel") == "取消"
    assert type(idle_window.page).__name__ == PAGES[-1].widget
    assert visible(idle_window, Sidebar)
    assert idle_window.panel.task.id == task.id

    idle_window.context.set_theme("dark")
    add_task(idle_engine)
    press(idle_window, Qt.Key.Key_1, CTRL)
    assert isinstance(idle_window.page, CalendarPage)
    idle_window.context.set_language("en")
    assert QApplication.translate("QPlatformTheme", "Cancel") == "Cancel"
