import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QAbstractButton, QLabel

from agentcal_desktop.services.support.inputs import AgentInput, ProjectInput, TaskInput
from agentcal_desktop.views.shell.sidebar import RAIL_WIDTH, WIDTH
from agentcal_desktop.views.shell.stage import PANEL_WIDTH
from agentcal_desktop.views.shell.toasts import Toast
from agentcal_desktop.views.widgets.dialogs import Question
from tests.support.agents import scripted_agent
from tests.support.qt import button, buttons, click, pick_from_menu, press, shown, texts, visible
from tests.support.waiting import until

MARKUP = "<img src=x> R&D <b>bold</b>"


@pytest.fixture
async def project(idle_window, idle_engine, repo):
    project = await idle_engine.projects.create(ProjectInput.parse({"path": str(repo), "name": MARKUP}))
    await until(lambda: buttons(idle_window, MARKUP))
    return project


async def open_panel(window):
    task = window.context.engine.tasks.create(TaskInput.parse({"title": "T", "hold": True}))
    window.context.open_task(task.id)
    await until(lambda: not window.stage.is_sliding)
    return task


async def test_ctrl_f_searches_the_page_or_the_log_by_where_the_focus_is(idle_window):
    idle_window.show_page("tasks")
    await open_panel(idle_window)
    page, panel = idle_window.page, idle_window.panel
    for place, field in ((page.table, page.filters.search), (panel, panel.activity.log.query)):
        place.setFocus()
        press(place, Qt.Key.Key_F, Qt.KeyboardModifier.ControlModifier)
        assert field.hasFocus()


async def test_the_sidebar_collapses_and_remembers_it(idle_window):
    click(button(idle_window, "Collapse the sidebar"))
    assert idle_window.sidebar.width() == RAIL_WIDTH
    assert idle_window.context.prefs.value("sidebar/collapsed", type=bool)
    press(idle_window, Qt.Key.Key_Backslash, Qt.KeyboardModifier.ControlModifier)
    assert idle_window.sidebar.width() == WIDTH


async def test_the_theme_switches_live_and_back_to_the_system(idle_window):
    def sidebar_color():
        return idle_window.grab().toImage().pixelColor(2, 400).name()

    click(button(idle_window, "Switch to the dark theme"))
    assert (sidebar_color(), idle_window.context.prefs.value("theme")) == ("#202020", "dark")
    click(button(idle_window, "Switch to the light theme"))
    assert (sidebar_color(), idle_window.context.prefs.value("theme")) == ("#f7f7f5", "system")


async def test_the_queue_is_paused_and_resumed(idle_window, idle_engine):
    click(button(idle_window, "Pause the queue"))
    await until(lambda: idle_window.sidebar.pause.detail == "Paused")
    assert idle_engine.settings.config.paused
    click(button(idle_window, "Resume"))
    await idle_window.context.settled()
    assert not idle_engine.settings.config.paused


async def test_a_project_filters_until_it_is_clicked_again(idle_window, project):
    click(button(idle_window, MARKUP))
    assert idle_window.context.project_filter == project.id
    click(button(idle_window, MARKUP))
    assert idle_window.context.project_filter is None


async def test_removing_a_project_asks_first_and_lifts_its_filter(idle_window, idle_engine, project):
    click(button(idle_window, MARKUP))
    press(button(idle_window, MARKUP), Qt.Key.Key_Right)
    pick_from_menu(idle_window, "Remove")
    question = await shown(idle_window, Question)
    assert idle_engine.projects.all()
    click(question.accept_button)
    await idle_window.context.settled()
    assert not idle_engine.projects.all()
    assert idle_window.context.project_filter is None


async def test_markup_in_a_name_stays_text(idle_window, idle_engine):
    idle_engine.agents.create(AgentInput.parse({"name": MARKUP, "type": "command", "command": ["/bin/true"]}))
    idle_window.context.toast(MARKUP)
    await until(lambda: buttons(idle_window, MARKUP))
    assert QTextDocumentFragment.fromHtml(button(idle_window, MARKUP).toolTip()).toPlainText() == MARKUP
    formats = {label.textFormat() for label in visible(idle_window, QLabel) if MARKUP in label.text()}
    assert formats == {Qt.TextFormat.PlainText}


async def test_an_offline_agent_shows_its_fix_and_comes_back(window, engine, tmp_path):
    program = tmp_path / "agent"
    agent = engine.agents.create(
        AgentInput.parse({"name": "A", "type": "command", "command": [str(program)]})
    )
    await until(lambda: agent.problem in texts(window.sidebar))
    assert window.sidebar.agents.rows[agent.id].detail == "offline"
    program.write_text("#!/bin/sh\n")
    program.chmod(0o755)
    click(button(window, "Check again"))
    await until(lambda: window.sidebar.agents.rows[agent.id].detail == "idle")
    assert not buttons(window, "Check again")


async def test_a_running_task_shows_in_the_sidebar_and_keeps_its_agent(window, engine):
    agent = scripted_agent(engine)
    given = {"title": "T", "description": "import time; time.sleep(60)", "project_id": None}
    task = engine.tasks.create(TaskInput.parse(given))
    await until(lambda: window.sidebar.running.reading.text() == "1 of 3")
    assert window.sidebar.agents.rows[agent.id].detail == "busy"
    press(window.sidebar.agents.rows[agent.id], Qt.Key.Key_Right)
    pick_from_menu(window, "Remove")
    click((await shown(window, Question)).accept_button)
    assert "is working on a task" in (await shown(window, Toast)).text
    await engine.tasks.kill(task.id)


async def test_the_panel_makes_room_and_escape_closes_it(idle_window):
    await open_panel(idle_window)
    assert idle_window.page.width() == idle_window.stage.width() - PANEL_WIDTH
    press(idle_window, Qt.Key.Key_Escape)
    await until(lambda: not idle_window.panel.isVisible())
    assert idle_window.page.width() == idle_window.stage.width()


async def test_the_panel_fills_the_page_when_asked(idle_window):
    await open_panel(idle_window)
    click(button(idle_window, "Fill the page"))
    assert idle_window.panel.width() >= idle_window.stage.width() - 1


async def test_the_panel_closes_when_its_task_is_deleted(idle_window, idle_engine):
    await idle_engine.tasks.delete((await open_panel(idle_window)).id)
    assert not idle_window.stage.panel_is_open


async def test_the_window_fits_the_smallest_screen_and_names_its_buttons(idle_window, project):
    await open_panel(idle_window)
    idle_window.resize(1000, 640)
    await until(lambda: idle_window.stage.width() == 1000 - RAIL_WIDTH)
    assert idle_window.height() == 640
    assert all(each.text() or each.accessibleName() for each in visible(idle_window, QAbstractButton))


async def test_undo_runs_once_by_button_or_by_key(idle_window):
    undone = []

    async def undo(what):
        undone.append(what)

    idle_window.context.toast("Moved", lambda: undo("move"))
    idle_window.context.toast("Archived", lambda: undo("archive"))
    press(idle_window, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    click(button(idle_window, "Undo"))
    await idle_window.context.settled()
    assert undone == ["archive", "move"]
    assert not visible(idle_window, Toast)


async def test_toasts_do_not_pile_up(idle_window):
    for text in "abcdd":
        idle_window.context.toast(text)
    assert [toast.text for toast in idle_window.toasts.shown] == ["b", "c", "d"]


@pytest.mark.parametrize("page", ["day", "tasks", "inbox", "settings"])
async def test_in_a_narrow_window_the_sidebar_gives_its_room_to_the_page(idle_window, page):
    window = idle_window
    window.resize(1000, 640)
    window.show_page(page)
    await open_panel(window)
    await until(lambda: window.sidebar.collapsed and window.page.width() == window.panel.parentWidget().x())
    for each in visible(window.page, QAbstractButton):
        assert each.mapTo(window.page, each.rect().topRight()).x() < window.page.width()
    window.context.close_task()
    await until(lambda: window.sidebar.width() == WIDTH)
    window.sidebar.toggle_collapsed()
    await open_panel(window)
    window.context.close_task()
    assert window.sidebar.collapsed
