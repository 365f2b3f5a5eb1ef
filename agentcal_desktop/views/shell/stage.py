"""The area beside the sidebar: the current page, and a panel that slides in at its right."""

from PySide6.QtCore import QEasingCurve, QVariantAnimation
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from agentcal_desktop.views.widgets.layouts import column

PANEL_WIDTH = 480
_NARROWEST_PAGE = 600  # with less room than this beside it, the panel covers the page


class Stage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pages = QStackedWidget(self)
        self.panel_is_open = False
        self._frame = QFrame(self)
        self._frame.setObjectName("panel-frame")
        self._frame.hide()
        self._revealed = 0
        self._slide = QVariantAnimation(self)
        self._slide.setDuration(160)
        self._slide.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._slide.valueChanged.connect(self._reveal)

    @property
    def is_sliding(self) -> bool:
        return self._slide.state() == QVariantAnimation.State.Running

    def set_panel(self, panel: QWidget) -> None:
        self._frame.setLayout(column(panel))

    def slide_panel(self, *, opened: bool) -> None:
        if opened != self.panel_is_open:
            self.panel_is_open = opened
            start = self._revealed
            self._slide.stop()
            self._slide.setKeyValues([(0.0, start), (1.0, PANEL_WIDTH if opened else 0)])
            self._slide.start()
            self._reveal(start)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._reveal(self._revealed)

    def _reveal(self, revealed: int) -> None:
        self._revealed = revealed
        self._frame.setGeometry(self.width() - revealed, 0, PANEL_WIDTH, self.height())
        self._frame.setVisible(self.panel_is_open or revealed > 0)
        # The page is laid out once, when the panel has arrived, and not on every frame.
        beside = self.width() - PANEL_WIDTH
        makes_room = self.panel_is_open and revealed == PANEL_WIDTH and beside >= _NARROWEST_PAGE
        self.pages.setGeometry(0, 0, beside if makes_room else self.width(), self.height())
