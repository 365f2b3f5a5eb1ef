import pytest
from PySide6.QtCore import QPoint, Qt

from agentcal_desktop.views.shell.shortcuts import ShortcutSheet
from agentcal_desktop.views.task_actions import offered
from agentcal_desktop.views.task_form.form import TaskForm
from tests.support.agents import add_task
from tests.support.qt import button, click, compose, press, shown, texts, type_into

CTRL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
async def palette(idle_window):
    press(idle_window, Qt.Key.Key_K, CTRL)
    await idle_window.context.settled()
    assert idle_window.search_palette.search.hasFocus()
    return idle_window.search_palette


async def search(window, words):
    type_into(window.search_palette.search, words)
    await window.context.settled()
    return [entry.text for entry in window.search_palette.entries if entry.run]


async def test_two_chinese_characters_find_a_task_and_a_click_opens_it(idle_window, idle_engine, palette):
    wanted = add_task(idle_engine, title="给订单页加筛选")
    add_task(idle_engine, title="Something else")
    assert await search(idle_window, "订单") == ["给订单页加筛选", "New task: 订单"]
    click(palette.results.viewport(), palette.results.visualItemRect(palette.results.item(1)).center())
    assert idle_window.context.selected_task_id == wanted.id
    assert not palette.isVisible()


async def test_an_exact_title_comes_before_newer_matches(idle_window, idle_engine, palette):
    for title in ("Warn of storms", "Testing: Warn of storms"):
        add_task(idle_engine, title=title)
    assert (await search(idle_window, "warn of storms"))[:2] == ["Warn of storms", "Testing: Warn of storms"]


async def test_enter_waits_for_the_results_of_what_was_typed(idle_window, idle_engine, palette):
    wanted = add_task(idle_engine, title="Paginate orders")
    type_into(palette.search, "paginate")
    press(palette.search, Qt.Key.Key_Return)
    await idle_window.context.settled()
    assert idle_window.context.selected_task_id == wanted.id


async def test_the_arrows_pass_over_headings(idle_window, idle_engine, palette):
    wanted = add_task(idle_engine, title="Pause the video")
    await search(idle_window, "pause the")
    press(palette.search, Qt.Key.Key_Down)
    press(palette.search, Qt.Key.Key_Return)
    assert idle_window.context.selected_task_id == wanted.id
    assert not idle_engine.settings.config.paused


async def test_a_command_runs(idle_window, idle_engine, palette):
    await search(idle_window, "PAUSE")
    press(palette.search, Qt.Key.Key_Return)
    await idle_window.context.settled()
    assert idle_engine.settings.config.paused


async def test_the_open_task_is_offered_its_own_actions(idle_window, idle_engine, palette):
    task = add_task(idle_engine, hold=True)
    assert await search(idle_window, "this task:") == ["New task: this task:"]
    palette.dismiss()
    idle_window.context.open_task(task.id)
    await idle_window.context.settled()
    idle_window.open_palette()
    found = await search(idle_window, "this task:")
    titles = [*(action.title for action in offered(task)), "Duplicate…"]
    assert found[:-1] == [f"This task: {title}" for title in titles]
    await search(idle_window, "archive")
    press(palette.search, Qt.Key.Key_Return)
    await idle_window.context.settled()
    assert idle_engine.tasks.get(task.id).status == "archived"


@pytest.mark.parametrize(
    "words",
    ["100% <b>_new_</b>", " ".join(map(chr, range(0x4E00, 0x4E00 + 250)))],
    ids=["markup", "many words"],
)
async def test_words_that_match_nothing_can_become_a_task(idle_window, palette, words):
    await search(idle_window, words)
    press(palette.search, Qt.Key.Key_Return)
    form = await shown(idle_window, TaskForm)
    assert form.title.text() == words


async def test_keys_belong_to_the_input_method_while_it_composes(idle_window, palette):
    compose(palette.search, "ding")
    press(palette.search, Qt.Key.Key_Return)
    press(palette.search, Qt.Key.Key_Escape)
    await idle_window.context.settled()
    assert palette.isVisible()


async def test_escape_or_a_click_outside_closes_it_and_not_the_panel(idle_window, idle_engine, palette):
    idle_window.context.open_task(add_task(idle_engine).id)
    press(palette.search, Qt.Key.Key_Escape)
    assert not palette.isVisible()
    click(button(idle_window, "Search"))
    click(palette, QPoint(5, 5))
    assert not palette.isVisible()
    assert idle_window.stage.panel_is_open


async def test_the_help_sheet_lists_every_shortcut_and_fits_the_smallest_screen(idle_window):
    press(idle_window, Qt.Key.Key_F1)
    sheet = await shown(idle_window, ShortcutSheet)
    with_keys = [command for command in idle_window.commands.all() if command.keys]
    assert {command.title for command in with_keys} <= set(texts(sheet))
    assert len({command.keys for command in with_keys}) == len(with_keys)
    assert sheet.width() <= 1000
    assert sheet.height() <= 640
