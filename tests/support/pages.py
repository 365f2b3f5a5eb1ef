"""Shows one page by itself, and records what it asks of the window."""

from contextlib import asynccontextmanager

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.support.waiting import until


class Heard:
    def __init__(self, context):
        self.toasts, self.errors, self.forms = [], [], []
        self._context = context
        context.toast_requested.connect(lambda text, undo: self.toasts.append((text, undo)))
        context.error_raised.connect(self.errors.append)
        context.new_task_requested.connect(self.forms.append)

    def undo(self):
        self._context.launch(self.toasts.pop()[1]())


@asynccontextmanager
async def showing(page, width=1200, height=800):
    page.resize(width, height)
    page.show()
    page.activateWindow()
    await until(page.isActiveWindow)
    yield page
    page.hide()
    page.deleteLater()


def drag(widget, start, end):
    QTest.mousePress(widget, Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(widget, (start + end) / 2)
    QTest.mouseMove(widget, end)
    QTest.mouseRelease(widget, Qt.MouseButton.LeftButton, pos=end)


def right_click(widget, point):
    QApplication.sendEvent(
        widget, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, widget.mapToGlobal(point))
    )


def ctrl_wheel(widget, point, notches):
    event = QWheelEvent(
        QPointF(point),
        QPointF(widget.mapToGlobal(point)),
        QPoint(),
        QPoint(0, 120 * notches),
        Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.ControlModifier,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(widget, event)
