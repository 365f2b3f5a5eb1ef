import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from agentcal_desktop.store.tables import MessageRow
from agentcal_desktop.views.task_panel.log_delegate import ROW_HEIGHT, LogDelegate
from agentcal_desktop.views.task_panel.log_pane import Reader
from tests.support.agents import add_task, scripted_agent
from tests.support.panel import append_log, held_task
from tests.support.qt import button, buttons, click, press, shown, type_into
from tests.support.waiting import reaches, until

CALL = [("tool", "npm test", {"tool": "run"}), ("output", "one FAILED"), ("output", "14 passed")]


@pytest.fixture
async def task(engine, panel, context):
    task = held_task(engine)
    panel.show_task(task.id)
    await context.settled()
    return task


@pytest.fixture
def log(panel):
    panel.activity.open(panel.activity.log)
    return panel.activity.log


def rows(log):
    return [log.model.index(row).data() for row in range(log.model.rowCount())]


def click_row(log, row):
    click(log.table.viewport(), QPoint(150, log.table.rowViewportPosition(row) + 8))


def bottom_text(log):
    return log.model.index(log.table.rowAt(log.table.viewport().height() - 3)).data()


def numbered(first, last):
    return [("output", f"line {n}") for n in range(first, last + 1)]


async def test_output_folds_under_its_call_and_opens_by_mouse_or_key(engine, task, log):
    append_log(engine, task, [("message", "Testing"), *CALL])
    await until(lambda: rows(log) == ["Testing", "npm test"])
    assert log.model.entry(1).last_output.message == "14 passed"
    click_row(log, 1)
    append_log(engine, task, [("output", "bye"), ("message", "Done")])
    await until(lambda: rows(log) == ["Testing", "npm test", "one FAILED", "14 passed", "bye", "Done"])
    press(log.table, Qt.Key.Key_Left)
    assert rows(log) == ["Testing", "npm test", "Done"]


async def test_the_tail_is_followed_until_the_user_scrolls(engine, panel, task, log):
    append_log(engine, task, numbered(1, 200))
    await until(lambda: bottom_text(log) == "line 200")
    press(log.table.verticalScrollBar(), Qt.Key.Key_PageUp)
    reading = bottom_text(log)
    append_log(engine, task, numbered(201, 300))
    await until(lambda: log.model.rowCount() == 300)
    log.table.fit()
    assert bottom_text(log) == reading != "line 200"
    click(button(panel, "Latest"))
    await until(lambda: bottom_text(log) == "line 300")
    assert not buttons(panel, "Latest")


async def test_prose_wraps_and_what_is_clipped_can_be_read_whole(engine, panel, task, log):
    essay = "<b>A long explanation.</b> " * 400
    append_log(engine, task, [("message", essay)])
    await until(lambda: log.model.rowCount() and log.table.rowHeight(0) > 5 * ROW_HEIGHT)
    foot = log.table.rowViewportPosition(0) + log.table.rowHeight(0) - 10
    click(log.table.viewport(), QPoint(100, foot))
    reader = await shown(panel, Reader)
    assert reader.text.toPlainText() == essay
    click(button(reader, "Close"))


async def test_search_finds_folded_lines_steps_through_them_and_sees_new_ones(engine, panel, task, log):
    append_log(engine, task, [*CALL, ("note", "between"), *numbered(1, 200), ("message", "It failed")])
    await until(log.model.rowCount)
    click(button(panel, "Search the log (Ctrl+F)"))
    assert log.query.hasFocus()
    type_into(log.query, "failed")
    await until(lambda: log.tally.text() == "2 of 2")
    click(button(panel, "Previous match"))
    assert log.table.currentIndex().data() == "one FAILED"
    assert log.table.viewport().rect().intersects(log.table.visualRect(log.table.currentIndex()))
    press(log.query, Qt.Key.Key_Return)
    append_log(engine, task, [("message", "Failed again")])
    await until(lambda: rows(log)[-1] == "Failed again")
    press(log.query, Qt.Key.Key_Return)
    await until(lambda: log.tally.text() == "3 of 3")
    type_into(log.query, "absent")
    await until(lambda: log.tally.text() == "No matches")
    press(log.query, Qt.Key.Key_Escape)
    assert not log.query.isVisible()


async def test_copy_takes_the_selection_with_its_folded_output_or_everything(engine, panel, task, log):
    append_log(engine, task, [("message", "Testing"), *CALL, ("message", "Done")])
    await until(log.model.rowCount)
    click_row(log, 0)
    QTest.keyClick(log.table, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    press(log.table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    await until(lambda: QApplication.clipboard().text() == "Testing\nnpm test\none FAILED\n14 passed")
    click(button(panel, "Copy the whole log"))
    await until(lambda: QApplication.clipboard().text().endswith("14 passed\nDone"))


async def test_a_long_log_shows_at_once_reads_little_and_folds_afterwards(engine, panel, log, monkeypatch):
    task, read, lines_read = held_task(engine), engine.logs.read, []
    append_log(engine, task, [*CALL, *numbered(1, 20_000), ("message", "Done")])

    def counting_read(*args, **options):
        lines_read.extend(lines := read(*args, **options))
        return lines

    monkeypatch.setattr(engine.logs, "read", counting_read)
    counts = []
    log.model.rowsInserted.connect(lambda: counts.append(log.model.rowCount()))
    panel.show_task(task.id)
    await until(lambda: log.model.rowCount() == 2 and rows(log) == ["npm test", "Done"])
    assert counts == [20_004]
    assert len(lines_read) < 1000


async def test_leaving_a_long_log_before_it_is_folded_leaves_nothing_of_it(engine, context, panel, task, log):
    long = held_task(engine)
    append_log(engine, long, [*CALL, *numbered(1, 20_000)])
    append_log(engine, task, numbered(1, 2))
    log.model.rowsInserted.connect(lambda: panel.show_task(task.id), Qt.ConnectionType.SingleShotConnection)
    panel.show_task(long.id)
    await context.settled()
    assert rows(log) == ["line 1", "line 2"]


async def test_a_flood_reaches_the_screen_and_kill_still_works(engine, panel, log):
    scripted_agent(engine)
    task = add_task(
        engine, "print('\\n'.join(f'line {n}' for n in range(1, 200_001))); time.sleep(90)", project_id=None
    )
    panel.show_task(task.id)
    await until(lambda: bottom_text(log) == "line 200000", seconds=60)
    click(button(panel, "Stop"))
    await reaches(engine, task, "failed")


async def test_a_delivered_message_is_labelled_by_its_author(panel, context, engine):
    task = held_task(engine)
    with engine.store.write() as transaction:
        for author in ("person", "check", "merge"):
            transaction.session.add(MessageRow(id=author, task_id=task.id, author=author, text="Go on"))
    receipts = [("receipt", "Go on", {"id": name}) for name in ("person", "check", "merge", "gone")]
    append_log(engine, task, [*receipts, ("receipt", "To a swarm")])
    context.open_task(task.id)
    model = panel.activity.log.model
    await until(lambda: model.rowCount() == 5)
    delegate = panel.findChild(LogDelegate)
    names = [delegate.text(model.line(seq)).partition(":")[0] for seq in range(1, 6)]
    assert names == ["You", "The check", "The merge", "Message", "You"]
