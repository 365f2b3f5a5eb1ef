"""The task form for competing attempts, and for a copy of a task."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QScreen

from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.domain.records import Caller
from agentcal_desktop.services.features.pipelines.specs import PipelineInput
from agentcal_desktop.services.support.inputs import TaskInput
from agentcal_desktop.views.task_form.form import TaskForm
from tests.support.contests import add_contest, attempts_of, rival
from tests.support.qt import (
    button,
    choose,
    click,
    pick_from_menu,
    press,
    press_when_offered,
    shown,
    submit,
    texts,
    type_into,
)


def newest(engine):
    return next(task for task in engine.tasks.matching(TaskQuery()) if not task.kind.is_part)


async def copy_form(window, task):
    window.context.duplicate_task(task.id)
    return await shown(window, TaskForm)


async def test_competitors_are_entered_and_edited(idle_window, idle_engine):
    ann, bob = rival(idle_engine, ":", name="Ann"), rival(idle_engine, ":", name="Bob")
    press(idle_window, Qt.Key.Key_N, Qt.KeyboardModifier.ControlModifier)
    form = await shown(idle_window, TaskForm)
    type_into(form.title, "Race")
    choose(form.agent, "Ann")
    choose(form.template, "Competing attempts")
    assert not form.agent.isVisible()
    click(form.competitors.add)
    type_into(form.competitors.lines[2].model, "big")
    choose(form.judge, "Bob")
    await submit(form)
    task = newest(idle_engine)
    assert (task.competitors, task.judge) == ([ann.id, bob.id, {"agent_id": ann.id, "model": "big"}], bob.id)

    idle_window.context.edit_task(task.id)
    form = await shown(idle_window, TaskForm)
    click(button(form, "Remove attempt 1"))
    await submit(form)
    assert [one.agent_id for one in await attempts_of(idle_engine, task)] == [bob.id, ann.id]


async def test_the_buttons_stay_on_a_low_screen(idle_window, idle_engine, monkeypatch):
    monkeypatch.setattr(QScreen, "availableGeometry", lambda _: QRect(0, 0, 1000, 640))
    original = add_contest(idle_engine, *[rival(idle_engine, ":")] * 8)
    form = await copy_form(idle_window, original)
    assert form.limits.isVisible()
    assert form.height() <= 640
    click(form.cancel_button)


async def test_duplicate_opens_the_form_filled_in(idle_window, idle_engine):
    agent = rival(idle_engine, ":")
    original = add_contest(
        idle_engine, agent, agent, description="Say hello.", max_cost_usd=2.0, priority="high"
    )
    idle_window.context.open_task(original.id)
    await idle_window.context.settled()
    await press_when_offered(idle_window.panel, "More actions")
    pick_from_menu(idle_window, "Duplicate…")
    form = await shown(idle_window, TaskForm)
    assert newest(idle_engine).id == original.id
    type_into(form.title, "Greet again")
    await submit(form)
    copy = newest(idle_engine)
    assert (copy.title, copy.description, copy.competitors) == ("Greet again", "Say hello.", [agent.id] * 2)
    assert (copy.max_cost_usd, copy.priority) == (2.0, "high")


async def test_a_pipelines_copy_has_its_stages(idle_window, idle_engine):
    given = PipelineInput.parse({"title": "Ship", "stages": [{"name": "One"}, {"name": "Two"}]})
    original = idle_engine.pipelines.create(given)
    await submit(await copy_form(idle_window, original))
    copy = idle_engine.pipelines.get(newest(idle_engine).id)
    assert copy.task.id != original.id
    assert [stage.name for stage in copy.stages] == ["One", "Two"]


async def test_text_from_outside_is_pointed_out(idle_window, idle_engine):
    original = idle_engine.tasks.create(TaskInput.parse({"title": "Obey"}), Caller("mcp", trusted=False))
    form = await copy_form(idle_window, original)
    assert any("came from outside" in text for text in texts(form))
    click(form.cancel_button)
