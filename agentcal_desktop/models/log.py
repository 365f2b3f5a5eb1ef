"""One task's log as a lazy list: only the lines on screen are ever read."""

import asyncio
from dataclasses import dataclass

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal

from agentcal_desktop.domain.logs import Place
from agentcal_desktop.domain.records import PERSON_AUTHOR, LogLine
from agentcal_desktop.models.jobs import Jobs, Loader
from agentcal_desktop.models.log_folds import Folds
from agentcal_desktop.services.backend.logs import LogsArea

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
PAGE_LINES = 32
CACHED_PAGES = 256  # more than a tall screen needs, where each row may draw on two pages
TAIL_LINES = 256  # read before new rows are announced, so that a followed log shows no blank rows
LONG_LOG = 5_000  # a log with more lines is shown at once, and folded when its outline is ready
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
    """A row whose page has not been read is blank. Asking for the row reads the page."""

    pages_read = Signal()

    def __init__(self, logs: LogsArea, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._logs = logs
        self._load_outline, self._load_pages = Loader(jobs, self), Loader(jobs, self)
        self._outlining = asyncio.Lock()
        self.task_id: str | None = None
        self._clear()

    def _clear(self) -> None:
        self.folds = Folds()
        self._place = Place()
        self._rows = 0
        self._pages: dict[int, list[LogLine]] = {}
        self._wanted: set[int] = set()
        self._authors: dict[str, str] = {}

    def show_task(self, task_id: str | None) -> None:
        self._load_outline.cancel()
        self._load_pages.cancel()
        self.beginResetModel()
        self.task_id = task_id
        self._clear()
        self.endResetModel()
        self.catch_up()

    def catch_up(self) -> None:
        self._load_outline(self.read_growth)

    async def read_growth(self) -> None:
        """Takes in the lines that the log has gained. Cancel this before turning to another task."""
        async with self._outlining:
            if (task_id := self.task_id) is None or (
                count := await self._logs.count(task_id)
            ) <= self._place.lines:
                return
            start = self._place
            await self._read_pages(task_id, max(start.lines, count - TAIL_LINES) // PAGE_LINES, count)
            if is_long := start.lines == 0 and count > LONG_LOG:
                self.folds.lines = count
                self._announce_growth()
            found, place = await self._logs.outline(task_id, start, count)
            if is_long and found:
                folded = Folds()
                await asyncio.to_thread(folded.extend, found, place.lines)
                self.beginResetModel()
                self.folds, self._rows, self._place = folded, folded.rows, place
                self.endResetModel()
            else:
                self._place = place
                self.folds.extend(found, max(place.lines, self.folds.lines))
                self._announce_growth()

    async def _read_pages(self, task_id: str, first: int, until: int) -> bool:
        """From page `first` to line `until`. True if that gave any line that was not at hand."""
        lines = await self._logs.read(task_id, first * PAGE_LINES, until - first * PAGE_LINES)
        if any(line.message_id and line.message_id not in self._authors for line in lines):
            self._authors = await self._logs.authors(task_id)
        grew = False
        for number, start in enumerate(range(0, len(lines), PAGE_LINES), first):
            if len(page := lines[start : start + PAGE_LINES]) > len(self._pages.get(number, ())):
                self._pages[number], grew = page, True
        while len(self._pages) > CACHED_PAGES:
            del self._pages[next(iter(self._pages))]
        return grew

    async def _read_wanted(self) -> None:
        wanted, self._wanted, grew = self._wanted, set(), False
        for number in wanted:
            if self.task_id and len(self._pages.get(number, ())) < PAGE_LINES:
                grew |= await self._read_pages(self.task_id, number, (number + 1) * PAGE_LINES)
        if grew and self._rows:  # a repaint for lines that are gone would ask for them again, for ever
            self.dataChanged.emit(self.index(0), self.index(self._rows - 1))
            self.pages_read.emit()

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
        if page := self._pages.pop(number, []):
            self._pages[number] = page  # the least recently used page comes first
        if position < len(page):
            return page[position]
        self._wanted.add(number)
        self._load_pages(self._read_wanted)
        return None

    def author(self, receipt: LogLine) -> str | None:
        """None if the message is no longer stored. A swarm's receipts have no id, and are all the person's."""
        return self._authors.get(receipt.message_id) if receipt.message_id else PERSON_AUTHOR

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
