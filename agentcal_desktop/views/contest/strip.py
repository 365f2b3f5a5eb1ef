"""Cards side by side in one row, which scrolls if they do not fit."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget

from agentcal_desktop.views.widgets.layouts import boxed, row

_NARROWEST_CARD, _GAP = 132, 8


class CardStrip(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self._cards: list[QWidget] = []
        self._kept: QWidget | None = None
        self._row = row(spacing=_GAP)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(boxed(self._row))
        self.horizontalScrollBar().rangeChanged.connect(self._fit)

    def set_cards(self, cards: Sequence[QWidget]) -> None:
        for gone in set(self._cards) - set(cards):
            self._row.removeWidget(gone)
            gone.hide()
            gone.deleteLater()
        for card in cards:
            if card not in self._cards:
                card.setMinimumWidth(_NARROWEST_CARD)
                self._row.addWidget(card, 1)
        if self._cards != list(cards):
            self._cards = list(cards)
            self._fit()

    def keep_in_view(self, card: QWidget | None) -> None:
        if card is not self._kept:
            self._kept = card
            self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self.horizontalScrollBar(), event)

    def _fit(self) -> None:
        bar, step = self.horizontalScrollBar(), _NARROWEST_CARD + _GAP
        if self._cards:  # an empty strip keeps its height for the next contest
            scrolls = len(self._cards) * step - _GAP > self.width()
            self.setFixedHeight(self._cards[0].sizeHint().height() + scrolls * bar.sizeHint().height())
        if self._kept in self._cards:
            middle = self._cards.index(self._kept) * step + _NARROWEST_CARD // 2
            self.ensureVisible(middle, 0, step * 3 // 4, 0)
