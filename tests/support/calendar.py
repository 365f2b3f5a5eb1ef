"""Puts tasks on the calendar, and uses it as a person would."""

from datetime import timedelta

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from agentcal_desktop.domain.days import instant
from agentcal_desktop.domain.states import Status
from agentcal_desktop.store.tables import TaskRow
from tests.support.agents import add_task
from tests.support.qt import pick_from_menu, visible
from tests.support.waiting import until

LEFT = Qt.MouseButton.LeftButton


def add_history(engine, *periods, title="Done", status=Status.COMPLETED, **columns):
    """Tasks that began in the past, one for each (start, minutes)."""
    with engine.store.write() as transaction:
        rows = [TaskRow(title=title, status=status, scratch=True, **columns) for _ in periods]
        for row, (start, minutes) in zip(rows, periods, strict=True):
            row.started_at = start
            if status is Status.RUNNING:
                row.estimated_duration_min = minutes
            else:
                row.completed_at, row.actual_duration_min = start + timedelta(minutes=minutes), minutes
            transaction.add_task(row)
    return [transaction.snapshot(row) for row in rows]


class CalendarUser:
    def __init__(self, page, context):
        self.page, self.context, self.engine = page, context, context.engine
        self.toasts, self.errors, self.forms = [], [], []
        context.toast_requested.connect(lambda text, undo: self.toasts.append((text, undo)))
        context.error_raised.connect(self.errors.append)
        context.new_task_requested.connect(self.forms.append)

    @property
    def board(self):
        return self.page.board

    def at(self, day, hour):
        return instant(day, hour * 60, self.page.model.zone)

    def add(self, title="A task", code="", **fields):
        return add_task(self.engine, code, title, **{"project_id": None} | fields)

    async def plan(self, day, hour, title="A task", **fields):
        task = self.add(title, scheduled_at=self.at(day, hour), **fields)
        await self.tile(task)
        return task

    def stored(self, task):
        return self.engine.tasks.get(task.id)

    def tiles(self, task):
        return [tile for cell in self.board.cells for tile in cell.tiles if tile.block.id == task.id]

    async def tile(self, task):
        """Waits until the task is drawn as it is now stored."""
        fresh = await until(lambda: [t for t in self.tiles(task) if t.block.task == self.stored(task)])
        return fresh[0]

    def note(self, tile):
        return self.board.captions.of(tile.block).note

    def cell(self, day, agent=None):
        return next(c for c in self.board.cells if c.day == day and (not agent or c.agent_id == agent.id))

    def time_point(self, day, hour, agent=None):
        x = self.cell(day, agent).area.center().x()
        return self.board.mapFromScene(QPointF(x, self.board.y_of(hour * 60)))

    def square_point(self, day):
        area = self.cell(day).area
        return self.board.mapFromScene(QPointF(area.center().x(), area.bottom() - 6))

    def middle(self, piece):
        return self.board.rect_of(piece).center()

    def click(self, point):
        QTest.mouseClick(self.board.viewport(), LEFT, pos=point)

    def double_click(self, point):
        self.click(point)
        QTest.mouseDClick(self.board.viewport(), LEFT, pos=point)

    def right_click(self, point, widget=None):
        widget = widget or self.board.viewport()
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, widget.mapToGlobal(point))
        QApplication.sendEvent(widget, event)

    def choose_first_in_menu(self):
        pick_from_menu(self.page, visible(self.page, QMenu)[-1].actions()[0].text())

    def pick_up(self, start, end, source=None, target=None):
        """Presses and moves, in the board unless other widgets are given. Gives the function that lets go."""
        source, target = source or self.board.viewport(), target or self.board.viewport()
        end = source.mapFromGlobal(target.mapToGlobal(end))
        QTest.mousePress(source, LEFT, pos=start)
        QTest.mouseMove(source, start + QPoint(0, 1))
        QTest.mouseMove(source, end)
        return lambda: QTest.mouseRelease(source, LEFT, pos=end)

    def drag(self, start, end, source=None, target=None):
        self.pick_up(start, end, source, target)()

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.keyClick(self.page.window().focusWidget(), key, modifier)

    async def undo(self):
        _, undo = self.toasts.pop()
        await undo()

    async def settled(self):
        await self.context.settled()
