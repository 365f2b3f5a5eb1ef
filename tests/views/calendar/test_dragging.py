from datetime import timedelta

from PySide6.QtCore import QPoint, Qt

from agentcal_desktop.domain.states import Status
from tests.support.agents import scripted_agent
from tests.support.panel import set_columns
from tests.support.qt import button, click, pick_from_menu
from tests.support.waiting import until

DAY = timedelta(days=1)


async def test_a_drag_on_free_time_opens_the_form_with_that_period(user, day):
    let_go = user.pick_up(user.time_point(day, 11.4), user.time_point(day, 10.1))
    assert user.board.ghosts[0].caption.note == "10:00 – 11:30"
    let_go()
    await user.settled()
    assert user.forms == [{"scheduled_at": user.at(day, 10), "estimated_duration_min": 90}]
    assert not user.board.ghosts


async def test_a_double_click_or_the_menu_on_free_time_opens_the_form(user, day):
    user.double_click(user.time_point(day, 9.3))
    user.right_click(user.time_point(day, 12.1))
    user.choose_first_in_menu()
    assert [form["scheduled_at"] for form in user.forms] == [user.at(day, 9.25), user.at(day, 12)]


async def test_a_queued_block_is_moved_and_the_move_undone(user, day):
    task = await user.plan(day, 10, estimated_duration_min=60)
    user.drag(user.time_point(day, 10.5), user.time_point(day + DAY, 14.5))
    await user.settled()
    assert user.stored(task).scheduled_at == user.at(day + DAY, 14)
    assert await user.tile(task) in user.cell(day + DAY).tiles
    assert user.context.selected_task_id is None
    await user.undo()
    assert user.stored(task).scheduled_at == user.at(day, 10)


async def test_the_lower_edge_changes_the_estimate_and_undo_unsets_it_again(user, day):
    task = await user.plan(day, 10)
    user.drag(user.time_point(day, 10.5) - QPoint(0, 3), user.time_point(day, 12))
    await user.settled()
    assert (user.stored(task).estimated_duration_min, user.stored(task).scheduled_at) == (
        120,
        user.at(day, 10),
    )
    await user.undo()
    assert not user.stored(task).estimate_is_set


async def test_escape_drops_a_drag(user, day):
    task = await user.plan(day, 10, estimated_duration_min=60)
    let_go = user.pick_up(user.time_point(day, 10.5), user.time_point(day, 14.5))
    user.press(Qt.Key.Key_Escape)
    let_go()
    await user.settled()
    assert user.stored(task) == task
    assert (user.board.ghosts, user.context.selected_task_id) == ([], None)


async def test_a_drop_in_the_past_starts_nothing(user):
    today = user.page.model.today
    task = await user.plan(today, 15, estimated_duration_min=60)
    user.drag(user.time_point(today, 15.5), user.time_point(today, 10.5))
    await user.settled()
    assert user.stored(task) == task
    assert "has passed" in user.toasts[0][0]


async def test_a_task_that_starts_in_mid_drag_is_left_alone(user, day):
    task = await user.plan(day, 10, estimated_duration_min=60)
    let_go = user.pick_up(user.time_point(day, 10.5), user.time_point(day, 14.5))
    set_columns(user.engine, task, status=Status.RUNNING)
    let_go()
    await user.settled()
    assert user.stored(task).scheduled_at == task.scheduled_at
    assert "already started" in user.errors[0]


async def test_in_the_day_a_drag_hands_a_task_to_another_agent(user, day, agent):
    other = scripted_agent(user.engine, name="Claude")
    user.press(Qt.Key.Key_D)
    await user.settled()
    task = await user.plan(day, 10, estimated_duration_min=60, agent_id=agent.id)
    user.drag(user.time_point(day, 10.5, agent), user.time_point(day, 10.5, other))
    await user.settled()
    assert (user.stored(task).agent_id, user.stored(task).scheduled_at) == (other.id, user.at(day, 10))
    await user.undo()
    assert user.stored(task).agent_id == agent.id
    user.drag(user.time_point(day, 13.1, other), user.time_point(day, 13.9, other))
    await user.settled()
    assert user.forms[0]["agent_id"] == other.id


async def test_in_the_month_a_chip_moves_to_another_day_and_keeps_its_time(user, day):
    task = await user.plan(day, 10.25)
    user.press(Qt.Key.Key_M)
    await user.settled()
    user.drag(user.middle(await user.tile(task)), user.square_point(day + DAY))
    await user.settled()
    assert user.stored(task).scheduled_at == user.at(day + DAY, 10.25)


async def test_a_held_task_is_dragged_from_the_backlog_and_back(user, day):
    task, backlog = user.add("Later", hold=True, estimated_duration_min=60), user.page.backlog
    click(button(user.page, "Backlog"))
    await until(lambda: backlog.tasks.tasks and backlog.x() >= user.board.geometry().right())
    card = backlog.list.visualRect(backlog.tasks.index(0)).center()
    user.drag(card, user.time_point(day, 11.1), source=backlog.list.viewport())
    await user.settled()
    assert (user.stored(task).hold, user.stored(task).scheduled_at) == (False, user.at(day, 11))
    tile = await user.tile(task)
    assert not backlog.tasks.tasks
    user.drag(user.middle(tile), backlog.rect().center(), target=backlog)
    await user.settled()
    assert user.stored(task).hold
    await until(lambda: not user.tiles(task))
    await user.undo()
    assert (user.stored(task).hold, user.stored(task).scheduled_at) == (False, user.at(day, 11))


async def test_the_menu_spawns_holds_and_archives_each_with_undo(user, day):
    task = await user.plan(day, 10)
    for entry, done in (
        ("Start", lambda now: now.scheduled_at != task.scheduled_at),
        ("Hold", lambda now: now.hold),
        ("Archive", lambda now: now.status is Status.ARCHIVED),
    ):
        user.right_click(user.middle(await user.tile(task)))
        pick_from_menu(user.page, entry)
        await user.settled()
        assert done(user.stored(task))
        await user.undo()
        now = user.stored(task)
        assert (now.status, now.hold, now.scheduled_at) == (Status.QUEUED, False, task.scheduled_at)


async def test_the_keyboard_walks_opens_moves_and_stretches(user, day):
    first, second = await user.plan(day, 9), await user.plan(day, 15, estimated_duration_min=30)
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Up, Qt.Key.Key_Return):
        user.press(key)
    assert user.context.selected_task_id == first.id
    user.press(Qt.Key.Key_Down)
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Right):
        user.press(key, Qt.KeyboardModifier.AltModifier)
    user.press(Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    await user.settled()
    moved = user.stored(second)
    assert (moved.scheduled_at, moved.estimated_duration_min) == (user.at(day + DAY, 15.5), 45)
