"""One file's diff as rows. Only what is looked at gets colours, a few milliseconds at a time."""

import time
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, Qt, QTimer, Signal

from agentcal_desktop.domain.diffs import DiffLine, FileDiff
from agentcal_desktop.models.diff_drafts import Draft
from agentcal_desktop.models.diff_syntax import Span, colored, edited_part, shown_text

if TYPE_CHECKING:
    from pygments.lexer import Lexer

Index = QModelIndex | QPersistentModelIndex
Row = DiffLine | str  # a string is a caption

ROOT = QModelIndex()
_BLOCK = 1000  # rows that are lexed as one text
_SLICE_SECONDS = 0.006
_LONGEST_PAIRED_RUN = 12
_FARTHEST_MOVE = 300


class DiffLines(QAbstractListModel):
    recolored = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.rows: list[Row] = []
        self.path = ""
        self.digits = 2
        self._lexer: Lexer | None = None
        self._spans: dict[int, list[Span]] = {}
        self._begun: set[int] = set()
        self._work: list[Iterator[None]] = []
        self._timer = QTimer(self, interval=0)
        self._timer.timeout.connect(self._color_some)

    def load(self, diff: FileDiff | None, lexer: "Lexer | None" = None, caption: str = "") -> None:
        self.beginResetModel()
        self.rows = [caption] if caption else []
        self.path, self._lexer, self.digits = diff.file.path if diff else "", lexer, 2
        for hunk in diff.hunks if diff else ():
            if not (caption and len(self.rows) == 1 and diff and diff.file.status in ("added", "deleted")):
                self.rows.append(hunk.header)
            self.rows += hunk.lines
            for last in hunk.lines[-1:]:
                self.digits = max(self.digits, len(str(max(last.old_number or 0, last.new_number or 0))))
        if diff and diff.truncated:
            self.rows.append(self.tr("The rest is too long to show. Open the task's folder to read it."))
        self._spans, self._begun, self._work = {}, set(), []
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.AccessibleTextRole:
            return None
        if isinstance(line := self.rows[index.row()], str):
            return line
        patterns = {
            "added": self.tr("Added line {number}: {text}"),
            "removed": self.tr("Removed line {number}: {text}"),
            "context": self.tr("Line {number}: {text}"),
        }
        return patterns[line.kind].format(number=line.new_number or line.old_number, text=shown_text(line))

    def spans(self, row: int) -> list[Span]:
        """Empty until `recolored`."""
        if self._lexer and (block := row // _BLOCK) not in self._begun:
            self._begun.add(block)
            self._work.append(self._color_block(self._lexer, block * _BLOCK))
            self._timer.start()
        return self._spans.get(row, [])

    def _color_block(self, lexer: "Lexer", row: int) -> Iterator[None]:
        for is_code, run in groupby(self.rows[row : row + _BLOCK], lambda one: isinstance(one, DiffLine)):
            rows = list(run)
            if is_code:
                lines = [line for line in rows if isinstance(line, DiffLine)]
                for number, spans in enumerate(colored(lexer, lines), row):
                    self._spans[number] = spans
                    yield
            row += len(rows)

    def _color_some(self) -> None:
        deadline = time.monotonic() + _SLICE_SECONDS
        while self._work and time.monotonic() < deadline:
            if next(self._work[-1], True):  # the block asked for last is the one in view
                self._work.pop()
        if not self._work:
            self._timer.stop()
        self.recolored.emit()

    def edited(self, row: int) -> tuple[int, int] | None:
        """Where lines were replaced one for one: the part of this line that differs from its counterpart."""
        line = self.rows[row]
        if isinstance(line, str) or line.kind == "context":
            return None
        toward = 1 if line.kind == "removed" else -1
        ahead, behind = self._run(row, toward, line.kind), self._run(row, -toward, line.kind)
        length = ahead + behind - 1
        others = self._run(row + toward * ahead, toward, "added" if toward == 1 else "removed")
        if others != length or length >= _LONGEST_PAIRED_RUN:
            return None
        partner = self.rows[row + toward * length]
        return None if isinstance(partner, str) else edited_part(shown_text(line), shown_text(partner))

    def _run(self, row: int, step: int, kind: str) -> int:
        count = 0
        while count < _LONGEST_PAIRED_RUN and 0 <= row < len(self.rows):
            if isinstance(line := self.rows[row], str) or line.kind != kind:
                break
            row, count = row + step, count + 1
        return count

    def rows_of(self, numbers: set[int], side: str = "new") -> dict[int, int]:
        """The rows of those line numbers that the diff shows."""
        if not numbers:
            return {}
        return {
            number: row
            for row, line in enumerate(self.rows)
            if isinstance(line, DiffLine)
            and (number := line.old_number if side == "old" else line.new_number) in numbers
            and number is not None
        }

    def places(self, drafts: list[Draft]) -> dict[Draft, int | None]:
        """A comment follows a line that the agent moves, and has no place once that line has changed."""
        rows = {
            side: self.rows_of({one.line for one in drafts if one.side == side and one.line}, side)
            for side in ("old", "new")
        }
        return {one: self._nearest(one, rows[one.side].get(one.line or 0, 0)) for one in drafts}

    def _nearest(self, draft: Draft, row: int) -> int | None:
        nearby = range(max(0, row - _FARTHEST_MOVE), min(len(self.rows), row + _FARTHEST_MOVE))
        alike = (one for one in nearby if draft.is_about(self.rows[one]))
        return min(alike, key=lambda one: abs(one - row), default=None)

    def text(self, rows: range) -> str:
        return "\n".join(
            line.text for line in self.rows[rows.start : rows.stop] if isinstance(line, DiffLine)
        )
