from datetime import UTC, datetime, timedelta

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from agentcal_desktop.domain.states import Status
from agentcal_desktop.services.support.inputs import TaskInput
from agentcal_desktop.views.graph.canvas import GraphCanvas
from agentcal_desktop.views.graph.drawing import Node
from agentcal_desktop.views.graph.page import GraphPage
from tests.support.agents import add_project, add_task
from tests.support.calendar import add_history
from tests.support.pages import Heard, ctrl_wheel, drag, right_click, showing
from tests.support.qt import button, click, pick_from_menu, press
from tests.support.waiting import until

Key = Qt.Key


@pytest.fixture
async def canvas(page):
    return page.canvas


@pytest.fixture
async def page(idle_context):
    async with showing(GraphPage(idle_context)) as page:
        await idle_context.settled()
        yield page


@pytest.fixture
async def heard(idle_context):
    return Heard(idle_context)


@pytest.fixture
async def add(idle_engine, canvas):
    async def add(title, *parents, **fields):
        task = add_task(idle_engine, title=title, depends_on=[parent.id for parent in parents], **fields)
        await until(lambda: task.id in canvas.drawing.nodes)
        return task

    return add


def at(canvas, node):
    return canvas.mapFromScene(canvas.drawing.cards[node.id].center())


def on_arrow(canvas, parent, child):
    return canvas.mapFromScene(canvas.drawing.cross((parent.id, child.id)).center())


def link(canvas, parent, child):
    drag(canvas.viewport(), at(canvas, parent), at(canvas, child))


async def test_dragging_adds_a_dependency_and_undo_keeps_later_edits(
    canvas, add, heard, idle_engine, idle_context
):
    build, ship, other = await add("Build"), await add("Ship"), await add("Other")
    link(canvas, build, ship)
    await idle_context.settled()
    assert idle_engine.tasks.get(ship.id).depends_on == [build.id]
    assert list(canvas.drawing.arrows) == [(build.id, ship.id)]
    assert heard.toasts[-1][0] == "“Ship” now waits for “Build”"
    idle_engine.tasks.update(ship.id, TaskInput.parse({"depends_on": [build.id, other.id]}))
    heard.undo()
    await idle_context.settled()
    assert idle_engine.tasks.get(ship.id).depends_on == [other.id]


async def test_a_cycle_is_refused_with_its_path(canvas, add, heard, idle_engine, idle_context):
    first = await add("First")
    third = await add("Third", await add("Second", first))
    link(canvas, third, first)
    await idle_context.settled()
    assert "First → Second → Third → First" in heard.errors[0]
    assert not idle_engine.tasks.get(first.id).depends_on
    assert not heard.toasts


async def test_a_task_that_has_started_is_left_alone(canvas, add, heard, idle_engine, idle_context):
    (running,) = add_history(idle_engine, (datetime.now(UTC), 30), status=Status.RUNNING)
    link(canvas, await add("Late"), running)
    await idle_context.settled()
    assert "no longer queued" in heard.errors[0]
    assert not canvas.drawing.arrows


async def test_a_drag_that_ends_nowhere_or_is_cancelled_does_nothing(canvas, add, heard, idle_context):
    one, two = await add("One"), await add("Two")
    drag(canvas.viewport(), at(canvas, one), QPoint(500, 500))
    QTest.mousePress(canvas.viewport(), Qt.MouseButton.LeftButton, pos=at(canvas, one))
    QTest.mouseMove(canvas.viewport(), at(canvas, two))
    assert canvas.source == one.id
    canvas.grab()
    press(canvas, Key.Key_Escape)
    QTest.mouseRelease(canvas.viewport(), Qt.MouseButton.LeftButton, pos=at(canvas, two))
    assert (heard.toasts, heard.errors, idle_context.selected_task_id) == ([], [], None)


async def test_a_click_opens_the_task(canvas, add, idle_context):
    task = await add("Look")
    click(canvas.viewport(), at(canvas, task))
    assert idle_context.selected_task_id == task.id


@pytest.mark.parametrize("how", ["cross", "key", "menu"])
async def test_an_arrow_is_removed_with_undo(canvas, add, heard, idle_engine, how, idle_context):
    parent = await add("Parent")
    child = await add("Child", parent)
    point = on_arrow(canvas, parent, child)
    click(canvas.viewport(), point)
    assert canvas.drawing.arrows
    canvas.grab()
    if how == "cross":
        click(canvas.viewport(), point)
        await idle_context.settled()
    elif how == "key":
        press(canvas, Key.Key_Delete)
        await idle_context.settled()
    else:
        right_click(canvas.viewport(), point)
        pick_from_menu(canvas, "Stop waiting for “Parent”")
        await idle_context.settled()
    assert not idle_engine.tasks.get(child.id).depends_on
    heard.undo()
    await idle_context.settled()
    assert list(canvas.drawing.arrows) == [(parent.id, child.id)]


async def test_the_keyboard_links_unlinks_and_opens(canvas, add, idle_engine, idle_context):
    one, two = await add("One"), await add("Two")
    for key in (Key.Key_Right, Key.Key_L, Key.Key_Right, Key.Key_Return):
        press(canvas, key)
        await idle_context.settled()
    assert idle_engine.tasks.get(two.id).depends_on == [one.id]
    for key in (Key.Key_E, Key.Key_Delete, Key.Key_Return):
        press(canvas, key)
        await idle_context.settled()
    assert not idle_engine.tasks.get(two.id).depends_on
    assert idle_context.selected_task_id == two.id


async def test_it_shows_unfinished_tasks_with_their_parents(page, canvas, add, idle_context, repo):
    engine = idle_context.engine
    hour_ago = (datetime.now(UTC) - timedelta(hours=1), 5)
    needed, early, late = add_history(engine, hour_ago, hour_ago, hour_ago)
    engine.tasks.update(late.id, TaskInput.parse({"depends_on": [early.id]}))
    task = await add("Next", needed)
    assert set(canvas.drawing.nodes) == {needed.id, task.id}
    click(button(page, "With last 24 h"))
    await idle_context.settled()
    assert set(canvas.drawing.nodes) == {needed.id, task.id, early.id, late.id}
    project = await add_project(engine, repo)
    click(button(page, "Filter by project"))
    pick_from_menu(page, project.name)
    await idle_context.settled()
    assert not {early.id, late.id} & set(canvas.drawing.nodes)


async def test_an_empty_graph_offers_a_new_task(page, heard):
    click(button(page, "New task"))
    assert heard.forms == [{}]


async def test_the_canvas_needs_no_tasks(theme):
    canvas, asked = GraphCanvas(theme), []
    nodes = [Node("1", "Design"), Node("2", "Build")]
    canvas.link_requested.connect(lambda *edge: asked.append(edge))
    canvas.set_graph(nodes, [])
    async with showing(canvas):
        ctrl_wheel(canvas.viewport(), QPoint(50, 50), 2)
        assert canvas.transform().m11() > 1
        link(canvas, *nodes)
    assert asked == [("1", "2")]
