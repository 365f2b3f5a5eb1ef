"""One task's log as a lazy list: only the lines on screen are ever read."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from agentcal_desktop.domain.records import LogLine
from agentcal_desktop.models.log_folds import Folds
from agentcal_desktop.services.logs.search import Place, outline

if TYPE_CHECKING:
    from agentcal_desktop.services.engine import Engine

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
PAGE_LINES = 64
CACHED_PAGES = 48
INLINE_LINES = 5_000  # more new lines than this are outlined in a worker thread
SHOWN_CHARACTERS = 2_000


@dataclass(frozen=True, slots=True)
class Entry:
    """What one row shows."""

    line: LogLine
    output_lines: int  # folded under this call
    is_open: bool
    last_output: LogLine | None  # stands for the output while it is folded
    nested: bool  # a line of an opened call's output
    ends_card: bool


class LogModel(QAbstractListModel):
    def __init__(
        self, engine: "Engine", launch: Callable[[Coroutine[Any, Any, None]], object], parent: QObject
    ) -> None:
        super().__init__(parent)
        self._engine = engine
        self._launch = launch
        self.task_id: str | None = None
        self._clear()

    def _clear(self) -> None:
        self.folds = Folds()
        self.outlining = False
        self._place = Place()
        self._rows = 0
        self._pages: dict[int, list[LogLine]] = {}

    def show_task(self, task_id: str | None) -> None:
        self.beginResetModel()
        self.task_id = task_id
        self._clear()
        if task_id and (count := self._engine.logs.count(task_id)) > INLINE_LINES:
            self._rows = self.folds.lines = count  # shown at once, and folded when the outline is ready
        self.endResetModel()
        self.catch_up()

    def files(self) -> list[Path]:
        return self._engine.logs.files(self.task_id) if self.task_id else []

    def catch_up(self) -> None:
        if self.task_id is None or self.outlining:
            return
        count = self._engine.logs.count(self.task_id)
        if count - self._place.lines > INLINE_LINES:
            self.outlining = True
            self._launch(self._outline_in_background(self.folds, self.files(), self._place, count))
        elif count > self._place.lines:
            found, self._place = outline(self.files(), self._place, count)
            self.folds.extend(found, self._place.lines)
            self._announce_growth()

    async def _outline_in_background(self, folds: Folds, files: list[Path], start: Place, count: int) -> None:
        try:
            found, place = await asyncio.to_thread(outline, files, start, count)
            first = Folds()
            if start.lines == 0:
                await asyncio.to_thread(first.extend, found, place.lines)
        finally:
            if folds is self.folds:
                self.outlining = False
        if folds is not self.folds:  # another task is shown by now
            return
        self._place = place
        if start.lines == 0 and found:
            self.beginResetModel()
            self.folds, self._rows = first, first.rows
            self.endResetModel()
        else:
            folds.extend(found, max(place.lines, folds.lines))
            self._announce_growth()
        if place.lines == count:
            self.catch_up()

    def _announce_growth(self) -> None:
        before, after = self._rows, self.folds.rows
        if after > before:
            self.beginInsertRows(ROOT, before, after - 1)
            self._rows = after
            self.endInsertRows()
        if before:  # the last call may have gained output
            self.dataChanged.emit(self.index(before - 1), self.index(before - 1))

    def toggle(self, row: int) -> None:
        """Opens or folds the output of the call in this row."""
        call = self.folds.seq_at(row)
        if not (size := self.folds.size(call)):
            return
        closing = self.folds.is_open(call)
        (self.beginRemoveRows if closing else self.beginInsertRows)(ROOT, row + 1, row + size)
        self.folds.toggle(call)
        self._rows = self.folds.rows
        (self.endRemoveRows if closing else self.endInsertRows)()
        self.dataChanged.emit(self.index(row), self.index(row))

    def reveal(self, seq: int) -> int:
        """The row of a line, once the call that hides it is open."""
        seq = min(seq, self.folds.lines)
        call = self.folds.call_of(seq)
        if call is not None and not self.folds.is_open(call):
            self.toggle(self.folds.row_of(call))
        return self.folds.row_of(seq)

    def line(self, seq: int) -> LogLine | None:
        number, position = divmod(seq - 1, PAGE_LINES)
        page = self._pages.pop(number, [])
        if position >= len(page) and self.task_id:
            page = self._engine.logs.read(self.task_id, after=number * PAGE_LINES, limit=PAGE_LINES)
        self._pages[number] = page
        if len(self._pages) > CACHED_PAGES:
            del self._pages[next(iter(self._pages))]
        return page[position] if position < len(page) else None

    def entry(self, row: int) -> Entry | None:
        seq = self.folds.seq_at(row)
        if (line := self.line(seq)) is None:
            return None
        size, is_open, call = self.folds.size(seq), self.folds.is_open(seq), self.folds.call_of(seq)
        return Entry(
            line=line,
            output_lines=size,
            is_open=is_open,
            last_output=self.line(seq + size) if size and not is_open else None,
            nested=call is not None,
            ends_card=not is_open if call is None else seq == call + self.folds.size(call),
        )

    def lines_in(self, first_row: int, last_row: int) -> range:
        """The lines that these rows stand for, folded output included."""
        last = self.folds.seq_at(last_row)
        hidden = 0 if self.folds.is_open(last) else self.folds.size(last)
        return range(self.folds.seq_at(first_row), last + hidden + 1)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._rows

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        line = self.line(self.folds.seq_at(index.row()))
        return line.message[:SHOWN_CHARACTERS] if line else None
