import asyncio

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices

from agentcal_desktop.views.calendar.outlook import OutlookLine
from agentcal_desktop.views.calendar.time_grid import TimeGrid
from agentcal_desktop.views.inbox.page import InboxPage
from agentcal_desktop.views.pipelines.files import FilePreview
from agentcal_desktop.views.pipelines.library import LibraryDialog
from agentcal_desktop.views.pipelines.plan_editor import PlanEditor
from agentcal_desktop.views.task_form.form import TaskForm
from agentcal_desktop.views.widgets.dialogs import Question
from agentcal_desktop.views.widgets.labels import Pill
from tests.support.agents import add_project, scripted_agent
from tests.support.inbox import click_when_shown, start_pipeline, start_planning
from tests.support.pages import Heard, drag
from tests.support.qt import button, buttons, choose, click, press, shown, submit, texts, type_into
from tests.support.task_panel import open_tab, unfold_properties
from tests.support.waiting import reaches, until


@pytest.fixture(autouse=True)
async def team(idle_engine, repo):
    await add_project(idle_engine, repo)
    scripted_agent(idle_engine)


async def test_at_a_gate_the_day_shows_only_the_stage_and_the_header_leads_to_the_inbox(
    idle_window, idle_engine
):
    idle_window.show_page("day")
    grid, outlook = idle_window.findChild(TimeGrid), idle_window.findChild(OutlookLine)
    start_pipeline(idle_engine, ("Design", "", {"gate": "human"}))
    await until(lambda: "Pipelines" in grid.headings.accessibleName())
    await idle_engine.start()
    await until(lambda: "1 needs you" in outlook.accessibleName())
    assert [tile.block.title for cell in grid.cells for tile in cell.tiles] == ["Design: Build it"]
    assert len(grid.cells) == 1
    outlook.linkActivated.emit("needs_you")
    assert isinstance(idle_window.page, InboxPage)


async def test_the_form_starts_a_pipeline_and_a_faulty_copy_shows_its_problem(
    idle_window, idle_engine, monkeypatch
):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()) or True)
    idle_window.context.new_task(title="Warn of storms")
    form = await shown(idle_window, TaskForm)
    choose(form.template, "Plan it for me")
    click(button(form, "Templates and roles…"))
    library = await shown(form, LibraryDialog)
    await form.context.settled()
    click(button(library, "Copy"))
    await form.context.settled()
    copy = idle_engine.pipelines.template_library.folder / "design-split-build-2.toml"
    assert opened == [str(copy)]
    copy.write_text('title = "Mine"\nstagez = []')
    click(button(library, "Roles"))
    await form.context.settled()
    await click_when_shown(library, "Edit")
    assert (await shown(library, Pill)).text() == "Yours"
    library.reject()
    await form.context.settled()

    choose(form.template, "design-split-build-2")
    assert "stagez" in form.template.about.text()
    await submit(form)
    assert copy.name in form.error.text()
    choose(form.template, "Plan it for me")
    await submit(form)
    assert idle_engine.pipelines.get(idle_window.panel.task.id).template == "swarm"
    await until(idle_window.panel.conversation.stages.isVisible)


async def test_the_panel_steers_a_pipeline(window, engine):
    pipeline = start_pipeline(
        engine,
        ("One", "write('a.md', 'first')", {"artifacts": ["a.md"]}),
        ("Two", "", {"gate": "human"}),
        ("Three", "", {}),
    )
    window.context.open_task(pipeline.id)
    panel, stages = window.panel, window.panel.conversation.stages
    await until(lambda: panel.approval.isVisible() and buttons(stages, "a.md"))
    click(button(stages, "a.md"))
    preview = await shown(window, FilePreview)
    await window.context.settled()
    assert preview.text.text() == "first"
    preview.window().reject()

    type_into(panel.reply.message, "Also in knots")
    click(button(panel, "Add to the brief"))
    await until(lambda: "Also in knots" in texts(stages))
    assert "Brief v2" in stages.summary.text()
    click(button(stages, "Pause"))
    await until(lambda: buttons(stages, "Resume"))
    assert engine.tasks.get(pipeline.id).hold
    click(button(stages, "Resume"))

    first = engine.pipelines.get(pipeline.id).stages[0].task
    await until(lambda: panel.approval.isVisible())
    await click_when_shown(stages, "Rerun from here")
    click((await shown(window, Question)).accept_button)
    await until(lambda: len(engine.tasks.runs(first.id)) == 2 and panel.approval.isVisible())

    await click_when_shown(stages, "One")
    await until(lambda: panel.task.id == first.id)
    open_tab(panel, "Stages")
    await until(lambda: buttons(panel.activity.stages, "Two"))
    open_tab(panel, "Prompt")
    await until(lambda: panel.activity.prompts.text.text() == engine.logs.prompts(first.id)[1].text)
    press(panel.activity.prompts.run, Qt.Key.Key_Up)
    assert panel.activity.prompts.text.text() == engine.logs.prompts(first.id)[0].text

    open_tab(panel, "Conversation")
    unfold_properties(panel)
    await click_when_shown(panel.properties, "Build it")
    await click_when_shown(stages, "Stop")
    click((await shown(window, Question)).accept_button)
    await reaches(engine, pipeline, "failed")


async def test_a_plan_is_edited_on_the_graph_and_approved(window, engine):
    files = {"a": "same", "b": "same", "c": "other"}
    pipeline = start_planning(
        engine, [{"key": k, "title": k.upper(), "files": [f]} for k, f in files.items()]
    )
    window.show_page("inbox")
    gate = (await until(engine.inbox.open_items))[0]
    await click_when_shown(window.page, "Open the plan")
    editor = await shown(window, PlanEditor)
    await window.context.settled()
    canvas = editor.canvas

    def at(key):
        return canvas.mapFromScene(canvas.drawing.cards[key].center())

    def saved():
        (stage,) = (one for one in engine.pipelines.get(pipeline.id).stages if one.task.id == gate.task_id)
        return {task.title: task.depends_on for task in stage.plan}

    assert canvas.drawing.added == {("a", "b")}
    click(canvas.viewport(), at("b"))
    await window.context.settled()
    type_into(editor.files, "own")
    drag(canvas.viewport(), at("a"), at("c"))
    await window.context.settled()
    assert (saved()["C"], canvas.drawing.added) == (["a"], set())
    drag(canvas.viewport(), at("c"), at("a"))
    await window.context.settled()
    assert "cycle" in editor.error.text()
    click(button(editor, "Remove this task"))
    await window.context.settled()
    assert "B" not in saved()
    click(button(editor, "Undo"))
    click(button(editor, "Add a task"))
    await window.context.settled()
    type_into(editor.title, " ")
    click(button(editor, "Approve the plan"))
    await window.context.settled()
    assert engine.inbox.open_items() == [gate]
    type_into(editor.title, "D")
    engine.pipelines.set_paused(pipeline.id, True)
    click(button(editor, "Approve the plan"))
    await until(lambda: {one.planned_task for one in engine.pipelines.get(pipeline.id).stages} >= set("ABCD"))


async def test_what_is_typed_while_a_plan_is_saved_is_approved_with_it(window, engine, monkeypatch):
    pipeline = start_planning(engine, [{"key": "a", "title": "A"}])
    pipelines, answer, saves = window.context.backend.pipelines, asyncio.Event(), []
    edit_plan = pipelines.edit_plan

    async def slow_edit(*arguments):
        saves.append(saved := await edit_plan(*arguments))
        await answer.wait()
        return saved

    monkeypatch.setattr(pipelines, "edit_plan", slow_edit)
    window.show_page("inbox")
    await click_when_shown(window.page, "Open the plan")
    editor, errors = await shown(window, PlanEditor), Heard(window.context).errors
    await until(editor.title.isEnabled)
    type_into(editor.title, "First")
    await until(lambda: saves)
    type_into(editor.title, "Second")
    engine.pipelines.set_paused(pipeline.id, True)
    for _ in range(2):
        click(button(editor, "Approve the plan"))
    answer.set()
    await until(lambda: "Second" in {one.planned_task for one in engine.pipelines.get(pipeline.id).stages})
    await window.context.settled()
    assert not errors
