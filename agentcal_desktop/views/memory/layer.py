"""One layer's heading and entries."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from agentcal_desktop.domain.memory import MemoryEntry
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.memory.card import EntryCard
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.labels import ElidedLabel, Label
from agentcal_desktop.views.widgets.layouts import STRETCH, Item, column, row

_AT_FIRST, _MORE = 5, 25


class LayerSection(QWidget):
    wants_more = Signal()

    def __init__(self, context: Context, title: str, about: str, when_empty: str, *tools: Item) -> None:
        super().__init__()
        self._context, self._when_empty = context, when_empty
        self.limit = _AT_FIRST
        self.cards: dict[str, EntryCard] = {}
        self._list, self._empty = column(spacing=6), Label(when_empty, "muted", wrap=True)
        self.more = Button("", "ghost")
        self.more.clicked.connect(self._show_more)
        head = row(Label(title, "heading"), ElidedLabel(about, "small"), *tools, spacing=10)
        head.setStretch(1, 1)
        self.setLayout(column(head, self._list, self._empty, row(self.more, STRETCH), spacing=8))
        self.more.hide()

    def show_entries(self, entries: list[MemoryEntry], total: int, searching: bool) -> None:
        """A card that is showing keeps its place, though a change makes its entry the newest."""
        present = {entry.id: entry for entry in entries}
        for gone in self.cards.keys() - present.keys():
            card = self.cards.pop(gone)
            self._list.removeWidget(card)
            card.hide()
            card.deleteLater()
        for position, entry in enumerate(entries):
            if entry.id not in self.cards:
                self.cards[entry.id] = EntryCard(self._context, entry)
                self._list.insertWidget(position, self.cards[entry.id])
            elif self.cards[entry.id].entry != entry:
                self.cards[entry.id].show_entry(entry)
        self._empty.say(
            "" if entries else self.tr("Nothing here matches.") if searching else self._when_empty
        )
        self.more.setText(self.tr("Show more ({count})").format(count=total - len(entries)))
        self.more.setVisible(total > len(entries))

    def _show_more(self) -> None:
        self.limit += _MORE
        self.wants_more.emit()
