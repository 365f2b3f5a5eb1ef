"""The person acts again, or the window moves on, while the backend has not answered yet."""

import asyncio
from contextlib import contextmanager
from unittest.mock import AsyncMock

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QWidget

from agentcal_desktop.domain.actions import Action
from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.states import Status
from agentcal_desktop.domain.text import Text
from agentcal_desktop.views.language import apply_language
from agentcal_desktop.views.swarm.form import SwarmForm
from agentcal_desktop.views.swarm.project_line import SwarmLine
from agentcal_desktop.views.task_actions import perform, task_actions
from agentcal_desktop.views.task_form.dependencies import DependencyPicker
from agentcal_desktop.views.task_form.form import TaskForm
from agentcal_desktop.views.task_panel.history import History
from agentcal_desktop.views.tasks.bulk import Bulk
from agentcal_desktop.views.widgets.dialogs import Question
from agentcal_desktop.views.widgets.popover import Popover
from tests.support.agents import add_project
from tests.support.messages import in_chinese
from tests.support.pages import showing
from tests.support.panel import ask_approval, held_task, set_columns
from tests.support.qt import button, click, press, shown, type_into, visible
from tests.support.task_panel import unfold_properties
from tests.support.waiting import until


@contextmanager
def held_back(area, name):
    """Calls wait until the block ends. Gives the list of their arguments."""
    real, calls, released = getattr(area, name), [], asyncio.Event()

    async def late(*arguments):
        calls.append(arguments)
        await released.wait()
        return await real(*arguments)

    setattr(area, name, late)
    try:
        yield calls
    finally:
        released.set()
        delattr(area, name)


@pytest.fixture
async def task(idle_window, idle_context, idle_engine):
    """A held task that is open in the panel."""
    task = held_task(idle_engine)
    idle_context.open_task(task.id)
    await idle_context.settled()
    await until(lambda: not idle_window.stage.is_sliding)
    return task


async def test_an_action_under_way_is_not_begun_again(idle_window, idle_context, task):
    with held_back(idle_context.backend.tasks, "kill") as calls:
        for _ in range(2):
            perform(idle_context, idle_window, task_actions()[Action.KILL], task, in_panel=True)
        await until(lambda: calls)
    await idle_context.settled()
    assert len(calls) == 1


async def test_kill_is_not_offered_while_the_task_stops(idle_window, idle_context, idle_engine, task):
    set_columns(idle_engine, task, status=Status.RUNNING)
    await idle_context.settled()
    kill = button(idle_window.panel, "Stop")
    assert kill.isEnabled()
    set_columns(idle_engine, task, kill_requested=True)
    await idle_context.settled()
    assert not kill.isVisible()


async def test_a_held_delete_key_asks_once(idle_window, idle_context, task):
    bulk, delete = Bulk(idle_context, idle_window), task_actions()[Action.DELETE]
    for _ in range(2):
        bulk.do(delete, [task.id])
    await idle_context.settled()
    assert len(visible(idle_window, Question)) == 1


async def test_a_double_click_opens_one_swarm_form(idle_context, idle_engine, repo):
    project = await add_project(idle_engine, repo)
    page = QWidget()
    line = SwarmLine(idle_context, project)
    line.setParent(page)
    async with showing(page, 700, 300):
        await idle_context.settled()
        with held_back(idle_context.backend.swarms, "state") as calls:
            click(button(line, "Use a swarm"))
            await until(lambda: calls)
            click(button(line, "Use a swarm"))
        await idle_context.settled()
        forms = visible(page, SwarmForm)
        for form in forms:
            form.reject()
        assert len(forms) == 1


async def test_the_choice_of_skills_closes_when_the_panel_turns(idle_window, idle_context, idle_engine, task):
    idle_window.panel.skills.choice.click()
    await shown(idle_window, Popover)
    idle_context.open_task(held_task(idle_engine, "Another").id)
    await idle_context.settled()
    assert not visible(idle_window, Popover)


async def test_enter_in_the_panel_adds_the_dependency_that_was_typed(
    idle_window, idle_context, idle_engine, task
):
    wanted = [held_task(idle_engine, title) for title in ("Older", "Schema", "Newer")][1]
    unfold_properties(idle_window.panel)
    click(button(idle_window.panel, "Add a dependency"))
    popover = await shown(idle_window, Popover)
    await until(popover.findChild(QListWidget).count)
    with held_back(idle_context.backend.tasks, "find") as calls:
        type_into(popover.focusWidget(), "Schema")
        press(popover.focusWidget(), Qt.Key.Key_Return)
        await until(lambda: calls)
    await idle_context.settled()
    assert idle_engine.tasks.get(task.id).depends_on == [wanted.id]


async def test_enter_in_the_form_adds_the_dependency_that_was_typed(idle_window, idle_context, idle_engine):
    wanted = [held_task(idle_engine, title) for title in ("Older", "Schema", "Newer")][1]
    idle_context.new_task()
    picker = (await shown(idle_window, TaskForm)).findChild(DependencyPicker)
    picker.search.setFocus()
    press(picker.search, Qt.Key.Key_Down)
    await until(picker.matches.isVisible)
    type_into(picker.search, "Schema")
    press(picker.search, Qt.Key.Key_Return)
    await idle_context.settled()
    assert picker.chosen == [wanted.id]


async def test_a_long_job_outlives_a_change_of_language(idle_window, idle_context, monkeypatch):
    monkeypatch.setattr("agentcal_desktop.models.jobs._SECONDS_TO_FINISH", 0)
    checked = asyncio.Event()

    async def merge():
        await checked.wait()
        raise Conflict("The check failed.")

    idle_context.launch(merge())
    idle_context.set_language("en")
    await until(lambda: idle_window.context is not idle_context and idle_window.page.isVisible())
    checked.set()
    await idle_window.context.settled()
    assert [toast.text for toast in idle_window.toasts.shown] == ["The check failed."]


async def test_the_history_translates_a_request_that_has_its_template(idle_window, idle_engine, task):
    asked = Text("The task is running already.")
    ask_approval(idle_engine, task, asked)
    events = idle_engine.tasks.history(task.id)
    next(event for event in events if "item" in event.data).data["item"]["text"] = asked
    idle_window.context.backend.tasks.history = AsyncMock(return_value=events)
    apply_language("zh_CN")
    latest, *_ = await idle_window.findChild(History).read(task.id)
    assert latest.detail == in_chinese(asked) != asked
