"""Cards in equal columns, as many as fit. Its height follows from its width."""

import math
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QEvent, QRect, QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

_NARROWEST_CARD = 190
_GAP = 10


class CardGrid(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._cards: list[QWidget] = []
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def set_cards(self, cards: Sequence[QWidget]) -> None:
        for gone in set(self._cards) - set(cards):
            gone.hide()
            gone.deleteLater()
        self._cards = list(cards)
        for card in cards:
            if card.parentWidget() is not self:
                card.setParent(self)
                card.show()
        self.rearrange()

    def rearrange(self) -> None:
        self.updateGeometry()
        self._place()

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 1 for place in self._places(width)), default=0)

    def sizeHint(self) -> QSize:
        return QSize(_NARROWEST_CARD, self.heightForWidth(self.width()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def event(self, event: QEvent) -> bool:
        if event.type() is QEvent.Type.LayoutRequest:  # a card's contents changed
            self.rearrange()
        return super().event(event)

    def _place(self) -> None:
        for card, place in zip(self._cards, self._places(self.width()), strict=True):
            card.setGeometry(place)

    def _places(self, width: int) -> Iterator[QRect]:
        if not self._cards:
            return
        fitting = max(1, (width + _GAP) // (_NARROWEST_CARD + _GAP))
        columns = math.ceil(len(self._cards) / math.ceil(len(self._cards) / fitting))  # rows of like length
        each, top = (width - _GAP * (columns - 1)) // columns, 0
        for first in range(0, len(self._cards), columns):
            cards = self._cards[first : first + columns]
            height = max(
                card.heightForWidth(each) if card.hasHeightForWidth() else card.sizeHint().height()
                for card in cards
            )
            for place in range(len(cards)):
                yield QRect(place * (each + _GAP), top, each, height)
            top += height + _GAP
