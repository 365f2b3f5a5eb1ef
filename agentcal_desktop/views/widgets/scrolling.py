"""Scroll areas whose content keeps its size."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtWidgets import QAbstractScrollArea, QLayout, QScrollArea

from agentcal_desktop.views.widgets.layouts import boxed


def keep_scroll_room(area: QAbstractScrollArea) -> None:
    """The bar always has its room, so that text does not rewrap as it comes and goes; idle, it is unseen."""
    bar = area.verticalScrollBar()
    area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
    bar.setEnabled(False)
    bar.rangeChanged.connect(lambda low, high: bar.setEnabled(high > low))


class SnugScroll(QScrollArea):
    """Asks for the height of what it holds, and scrolls if it gets less."""

    def __init__(self, layout: QLayout) -> None:
        super().__init__()
        self._content = boxed(layout)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(self._content)

    def sizeHint(self) -> QSize:
        wrapped = self._content.heightForWidth(self.viewport().width())
        return QSize(400, wrapped if wrapped > 0 else self._content.sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 60)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().eventFilter(watched, event)
