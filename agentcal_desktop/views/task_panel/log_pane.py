"""The Log tab: the rows, with search, copy, and a way to read a long line whole."""

from bisect import bisect_left
from functools import partial

from PySide6.QtCore import QEvent, QLocale, QPoint, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from agentcal_desktop.models.log import LogModel
from agentcal_desktop.views.clipboard import copy_text
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.task_panel.log_table import LogTable
from agentcal_desktop.views.widgets.buttons import Button, IconButton
from agentcal_desktop.views.widgets.dialogs import Dialog
from agentcal_desktop.views.widgets.inputs import LineInput, TextInput
from agentcal_desktop.views.widgets.labels import Label
from agentcal_desktop.views.widgets.layouts import boxed, column, row
from agentcal_desktop.views.widgets.menus import Menu

FRAME_MS = 16
SEARCH_PAUSE_MS = 150


class Reader(Dialog):
    def __init__(self, context: Context, parent: QWidget, text: str, is_code: bool) -> None:
        super().__init__(parent, QApplication.translate("Reader", "From the log"))
        self.text = TextInput(self.windowTitle(), text=text)
        self.text.setReadOnly(True)
        self.text.setFont(context.theme.mono(12) if is_code else context.theme.font(14))
        self.body.addWidget(self.text)
        copy, close = Button(self.tr("Copy")), Button(self.tr("Close"), "primary")
        copy.clicked.connect(lambda: copy_text(context, text))
        close.clicked.connect(self.accept)
        self.buttons.addWidget(copy)
        self.buttons.addWidget(close)
        self.resize(720, 520)


class LogPane(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._matches: list[int] = []
        self._match = 0
        self._searched_lines = 0
        self._load_matches, self._load_place = context.loader(self), context.loader(self)
        theme = context.theme
        self.setObjectName("logWell")
        self.model = LogModel(context.backend.logs, context.jobs, self)
        self.table = LogTable(self.model, theme)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._empty = Label(role="muted", wrap=True)
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)

        self.query, self.tally = (
            LineInput(self.tr("Search the log"), self.tr("Search the log")),
            Label(role="small"),
        )
        previous = IconButton(theme, "chevron-up", self.tr("Previous match"))
        following = IconButton(theme, "chevron-down", self.tr("Next match"))
        close = IconButton(theme, "x", self.tr("Close search"))
        self._search_bar = boxed(
            row(self.query, 8, self.tally, 4, previous, following, close, spacing=0, margins=(2, 0, 6, 6))
        )
        self._search_bar.hide()
        self.setLayout(column(self._search_bar, self.table, self._empty, spacing=0, margins=(6, 8, 2, 8)))
        self._latest = Button(self.tr("Latest"), "primary", icon="arrow-down", theme=theme)
        self._latest.setParent(self)
        self._latest.hide()

        self._frame = QTimer(
            self, singleShot=True, interval=FRAME_MS
        )  # a flood is taken in a frame at a time
        self._typing = QTimer(self, singleShot=True, interval=SEARCH_PAUSE_MS)
        self._frame.timeout.connect(self.model.catch_up)
        self._typing.timeout.connect(self._search)
        context.feed.log_grew.connect(self._grew)
        self.model.rowsInserted.connect(self._show_rows)
        self.model.modelReset.connect(self._show_rows)
        self.table.following_changed.connect(self._latest.setHidden)
        self.table.read_requested.connect(self._read)
        self.table.copy_requested.connect(self._copy_selection)
        self.table.customContextMenuRequested.connect(self._show_menu)
        self._latest.clicked.connect(self._follow)
        self.query.textChanged.connect(self._query_changed)
        self.query.submitted.connect(self._enter)
        previous.clicked.connect(self._previous)
        following.clicked.connect(self._next)
        close.clicked.connect(self.close_search)

    def show_task(self, task_id: str | None) -> None:
        if task_id != self.model.task_id:
            self._load_place.cancel()
            self.close_search()
            self.table.follow()
            self.model.show_task(task_id)

    def expect_lines(self, expected: bool) -> None:
        """Chooses what an empty log says."""
        coming = self.tr("What the agent says and does will appear here.")
        self._empty.setText(coming if expected else self.tr("This task has no log."))

    def go_to(self, seq: int) -> None:
        self._load_place(partial(self._go_to_line, seq))

    async def _go_to_line(self, seq: int) -> None:
        await self.model.read_growth()
        if seq <= self.model.folds.lines:
            self.table.go_to(seq)
            self.table.setFocus()

    def _grew(self, task_id: str) -> None:
        if task_id == self.model.task_id and self.isVisible() and not self._frame.isActive():
            self._frame.start()

    def _show_rows(self) -> None:
        self.table.setVisible(self.model.rowCount() > 0)
        self._empty.setVisible(self.model.rowCount() == 0)

    def _follow(self) -> None:
        self.table.follow()

    def showEvent(self, event: QShowEvent) -> None:
        self.model.catch_up()

    def resizeEvent(self, event: QResizeEvent) -> None:
        size = self._latest.sizeHint()
        self._latest.setGeometry(
            self.width() - size.width() - 18, self.height() - size.height() - 10, *size.toTuple()
        )

    # Reading and copying

    def _read(self, row: int) -> None:
        if entry := self.model.entry(row):
            Reader(self._context, self, entry.line.message, entry.line.kind in ("tool", "output")).open()

    def _show_menu(self, point: QPoint) -> None:
        menu, row = Menu(self._context.theme, self), self.table.rowAt(point.y())
        if row >= 0:
            menu.add(self.tr("Read in full"), lambda: self._read(row), "maximize-2")
            menu.add(self.tr("Copy"), self._copy_selection, "copy")
        menu.add(self.tr("Search the log"), self.open_search, "search")
        menu.add(self.tr("Copy the whole log"), self.copy_all, "file-text")
        menu.popup(self.table.viewport().mapToGlobal(point))

    def _copy_selection(self) -> None:
        if self.model.task_id and (spans := self.table.selected_spans()):
            self._context.launch(self._copy(self.model.task_id, spans))

    def copy_all(self) -> None:
        if self.model.task_id:
            self._context.launch(self._copy(self.model.task_id, [range(1, self.model.folds.lines + 1)]))

    async def _copy(self, task_id: str, spans: list[range]) -> None:
        text = await self._context.backend.logs.text(task_id, [(span.start, span.stop) for span in spans])
        copy_text(self._context, text)

    # Search

    def open_search(self) -> None:
        self._search_bar.show()
        self.query.setFocus()
        self.query.selectAll()

    def close_search(self) -> None:
        if self.query.hasFocus():
            self.table.setFocus()
        self.query.clear()
        self._search_bar.hide()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape and self._search_bar.isVisible():
            if event.type() == QEvent.Type.KeyPress:
                self.close_search()
            event.accept()
            return True
        return super().event(event)

    def _query_changed(self, text: str) -> None:
        self._load_matches.cancel()
        self._matches = []
        self.table.delegate.query = text
        self.table.viewport().update()
        self.tally.setText(self.tr("Searching…") if text else "")
        self._typing.start()

    def _search(self, after: int | None = None) -> None:
        self._load_matches.cancel()
        if self.model.task_id and self.query.text():
            self._load_matches(partial(self._find, self.model.task_id, self.query.text(), after))

    async def _find(self, task_id: str, query: str, after: int | None) -> None:
        self._searched_lines = self.model.folds.lines
        matches = await self._context.backend.logs.search(task_id, query)
        await self.model.read_growth()  # a match may lie beyond the rows
        self._matches = matches
        if not matches:
            self.tally.setText(self.tr("No matches"))
        else:  # a new search starts at the newest match
            self._go_to(len(matches) - 1 if after is None else bisect_left(matches, after + 1))

    def _go_to(self, match: int) -> None:
        if self._matches and self.model.rowCount():
            self._match, number = match % len(self._matches), QLocale().toString
            tally = self.tr("{n} of {count}")
            self.tally.setText(tally.format(n=number(self._match + 1), count=number(len(self._matches))))
            self.table.go_to(self._matches[self._match])

    def _enter(self) -> None:
        if QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._previous()
        else:
            self._next()

    def _previous(self) -> None:
        self._go_to(self._match - 1)

    def _next(self) -> None:
        if self._match + 1 >= len(self._matches) and self.model.folds.lines > self._searched_lines:
            self._search(after=self._matches[-1] if self._matches else None)  # the log has grown since
        else:
            self._go_to(self._match + 1)
