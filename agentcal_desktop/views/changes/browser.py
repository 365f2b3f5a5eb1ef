"""A diff's files, and the lines of the chosen one: beside them where there is room, else below."""

import asyncio
from collections import Counter
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QTableView, QWidget

from agentcal_desktop.domain.diffs import ChangedFile, Diff, FileDiff
from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.domain.records import Verdict
from agentcal_desktop.models.diff_drafts import Draft, Drafts
from agentcal_desktop.models.diff_files import DiffFiles, Remark, known_path
from agentcal_desktop.models.diff_syntax import lexer_for
from agentcal_desktop.views.changes.file_list import FILE_HEIGHT, FileList
from agentcal_desktop.views.changes.line_table import LineTable
from agentcal_desktop.views.changes.wording import file_caption
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.widgets.buttons import IconButton
from agentcal_desktop.views.widgets.labels import ElidedLabel, Hairline, Label
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row

_SIDE_BY_SIDE_FROM = 700
_UNLIMITED = 1 << 20


def _content(diff: Diff) -> tuple[object, ...]:
    return diff.base, diff.head, diff.parents


class Browser(QWidget):
    def __init__(self, context: Context, drafts: Drafts) -> None:
        super().__init__()
        self._context, self._drafts, theme = context, drafts, context.theme
        self._diff = Diff()
        self._loaded: tuple[Diff, ChangedFile] | None = None
        self._lines_shown: FileDiff | None = None
        self._remarks_shown: list[Remark] = []
        self._on_arrival: Callable[[], None] | None = None
        self.files = DiffFiles(self)
        self.file_list = FileList(theme, self.files, self.tr("Changed files"))
        self.table = LineTable(context, drafts, self.tr("Changed lines"))
        self.title, self._position = ElidedLabel(role="section"), Label(role="small")
        comment = IconButton(theme, "message-square-plus", self.tr("Comment on this file"), size=26)
        self._previous = IconButton(theme, "chevron-left", self.tr("Previous file (Left)"), size=26)
        self._next = IconButton(theme, "chevron-right", self.tr("Next file (Right)"), size=26)
        tools = (self._position, 4, self._previous, self._next, comment)
        top = row(self.title, 8, STRETCH, *tools, spacing=0, margins=(10, 3, 4, 3))
        well = QFrame()
        well.setObjectName("diffWell")
        well.setLayout(column(top, Hairline(), self.table, spacing=0, margins=(0, 0, 0, 6)))
        self._parts = column(self.file_list, well)
        self._parts.setStretch(1, 1)
        self.setLayout(self._parts)

        self._load = context.loader(self)
        self.file_list.selectionModel().currentChanged.connect(self._show_choice)
        self.file_list.activated.connect(lambda: self.table.setFocus())
        self.table.step_requested.connect(self.step)
        self._previous.clicked.connect(lambda: self.step(-1))
        self._next.clicked.connect(lambda: self.step(1))
        comment.clicked.connect(lambda: self.table.comment(0))
        drafts.changed.connect(self._count_comments)

    @property
    def chosen(self) -> ChangedFile | None:
        row = self.file_list.currentIndex().row()
        return self.files.files[row] if row >= 0 else None

    def clear(self) -> None:
        self._diff, self._loaded, self._lines_shown, self._on_arrival = Diff(), None, None, None
        self.files.load([], set())
        self.table.lines.load(None)

    def show_diff(self, diff: Diff, verdicts: list[Verdict], commit: str | None) -> None:
        if _content(diff) != _content(self._diff) or not self.files.files:
            before, scrolled = self.chosen, self.file_list.verticalScrollBar().value()
            self._diff = diff
            order = {task_id: number for number, task_id in enumerate(diff.parents)}
            files = sorted(diff.files, key=lambda file: order.get(file.task_id, len(order)))
            self.files.load(files, {draft.path for draft in self._drafts.written()})
            self.file_list.group_by_task(diff.parents)
            first = next((row for row, file in enumerate(files) if not file.binary), 0)
            self._choose(self.files.row_of.get(before.path, first) if before else first)
            if before:
                self.file_list.verticalScrollBar().setValue(scrolled)
            self._arrange()
        self.files.set_verdicts(verdicts, commit)
        self.file_list.viewport().update()
        self._load(self._read)

    def step(self, by: int) -> None:
        if 0 <= (row := self.file_list.currentIndex().row() + by) < len(self.files.files):
            self._choose(row)

    def go_to_line(self, named: str, line: int | None) -> bool:
        """False if the file is not among the changed ones."""
        if path := known_path(named, self.files.row_of):
            self._open(path, partial(self._center, line))
        return path is not None

    def go_to_draft(self, draft: Draft) -> None:
        if draft.path in self.files.row_of:
            self._open(draft.path, partial(self.table.edit_draft, draft))

    def _open(self, path: str, then: Callable[[], None]) -> None:
        self._choose(self.files.row_of[path])
        self._on_arrival = then
        self._load(self._read)

    def _center(self, line: int | None) -> None:
        rows = self.table.lines.rows_of({line} if line else set())
        self.table.go_to(rows.get(line or 0, 0), QTableView.ScrollHint.PositionAtCenter)
        self.table.setFocus()

    def _choose(self, row: int) -> None:
        self.file_list.setCurrentIndex(self.files.index(row))

    def _show_choice(self) -> None:
        row, count = self.file_list.currentIndex().row(), len(self.files.files)
        self._position.setText(self.tr("{n} of {count}").format(n=row + 1, count=count))
        self._previous.setEnabled(row > 0)
        self._next.setEnabled(row < count - 1)
        for part in (self._position, self._previous, self._next):
            part.setVisible(count > 1)
        self._load(self._read)

    async def _read(self) -> None:
        diff, file, task_id = self._diff, self.chosen, self._drafts.task_id
        if not (file and task_id):
            return
        if not (self._loaded and self._loaded[0] is diff and self._loaded[1] is file):
            lines, caption = await self._lines_of(task_id, diff, file)
            lexer = await asyncio.to_thread(lexer_for, file.path) if lines.hunks else None
            if self._diff is not diff or self.chosen is not file:
                return
            self._loaded = (diff, file)
            if lines != self._lines_shown:
                is_same_file = file.path == self.table.lines.path
                top = max(0, self.table.rowAt(0)) if is_same_file else 0
                self._lines_shown, self._remarks_shown = lines, self.files.remarks.get(file.path, [])
                self.title.setText(file.path)
                self.table.lines.load(lines, lexer, caption)
                self.table.show_notes(self._remarks_shown)
                self.table.go_to(
                    min(top, len(self.table.lines.rows) - 1), QTableView.ScrollHint.PositionAtTop
                )
        if (remarks := self.files.remarks.get(file.path, [])) != self._remarks_shown:
            self._remarks_shown = remarks
            self.table.show_notes(remarks)
        then, self._on_arrival = self._on_arrival, None
        if then:
            then()

    async def _lines_of(self, task_id: str, diff: Diff, file: ChangedFile) -> tuple[FileDiff, str]:
        nothing = FileDiff(file=file, hunks=[], truncated=False)
        if file.path in self.files.gone:
            return nothing, self.tr("This file is no longer changed")
        try:
            lines = nothing if file.binary else await self._context.backend.changes.hunks(task_id, diff, file)
        except Refusal as refusal:
            return nothing, translated(str(refusal))
        return lines, file_caption(lines, diff.parents.get(file.task_id))

    def _count_comments(self) -> None:
        self.files.comments = Counter(draft.path for draft in self._drafts.written())
        self.file_list.viewport().update()

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 80)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        count, direction = len(self.files.files), QBoxLayout.Direction
        if self.width() >= _SIDE_BY_SIDE_FROM:
            self._parts.setDirection(direction.LeftToRight)
            width = min(320, max(210, self.width() // 4))
            self.file_list.setMinimumSize(width, 0)
            self.file_list.setMaximumSize(width, _UNLIMITED)
        else:
            self._parts.setDirection(direction.TopToBottom)
            rows = min(count, max(2, self.height() // 4 // FILE_HEIGHT))
            height = sum(map(self.file_list.rowHeight, range(rows)))
            self.file_list.setMinimumSize(0, height)
            self.file_list.setMaximumSize(_UNLIMITED, height)
        self.file_list.setVisible(count > 1)
