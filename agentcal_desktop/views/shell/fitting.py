"""Keeps the window inside its screen."""

from PySide6.QtCore import QMargins, QRect, QSize, Qt
from PySide6.QtWidgets import QWidget

FIRST_SIZE = QSize(1440, 900)
SMALLEST = QSize(1000, 640)
_FRAME = QMargins(4, 36, 4, 4)  # a window's real frame is not known until it is shown


def fit_to(window: QWidget, available: QRect) -> None:
    """`available` is in Qt's own pixels, so a scale factor makes it smaller. A window that fits is left alone."""
    room = available.marginsRemoved(_FRAME)
    window.setMinimumSize(SMALLEST.boundedTo(room.size()))
    is_placed = window.testAttribute(Qt.WidgetAttribute.WA_Moved)  # else the window manager chooses where
    if window.isMaximized() or window.isFullScreen() or (is_placed and available.contains(window.geometry())):
        return
    window.resize(size := window.size().boundedTo(room.size()))
    if is_placed:
        left = max(room.left(), min(window.geometry().left(), room.right() + 1 - size.width()))
        top = max(room.top(), min(window.geometry().top(), room.bottom() + 1 - size.height()))
        window.setGeometry(left, top, size.width(), size.height())
