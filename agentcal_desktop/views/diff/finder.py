"""Searches all of the diff's files, also those that are folded or not read yet."""

import re

from PySide6.QtCore import QEvent, QLocale, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from agentcal_desktop.domain.diffs import Diff, Match, Matches
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.diff.lines import Lines
from agentcal_desktop.views.widgets.buttons import ENTER_KEYS, IconButton
from agentcal_desktop.views.widgets.inputs import SearchInput
from agentcal_desktop.views.widgets.labels import Label
from agentcal_desktop.views.widgets.layouts import STRETCH, row

_TYPING_MS = 200


class Finder(QWidget):
    match_chosen = Signal(object)

    def __init__(self, context: Context, lines: Lines) -> None:
        super().__init__()
        self._context, self._lines, theme = context, lines, context.theme
        self._task_id, self._diff = "", Diff()
        self._found: Matches | None = None
        self._position = -1
        self.input, self.count = SearchInput(theme, self.tr("Search the changes")), Label(role="small")
        previous = IconButton(theme, "chevron-up", self.tr("Previous match (Shift+Enter)"))
        following = IconButton(theme, "chevron-down", self.tr("Next match (Enter)"))
        close = IconButton(theme, "x", self.tr("Close the search (Esc)"))
        self.setLayout(
            parts := row(self.input, 8, self.count, 4, previous, following, STRETCH, close, spacing=0)
        )
        parts.setStretch(0, 100)
        self._load = context.loader(self)
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._typing.timeout.connect(lambda: self._load(self._search_and_go))
        self.input.textChanged.connect(self._start_over)
        self.input.installEventFilter(self)
        previous.clicked.connect(lambda: self.step(-1))
        following.clicked.connect(lambda: self.step(1))
        close.clicked.connect(self.dismiss)
        self.hide()

    def open(self) -> None:
        self.show()
        self.input.setFocus()
        self.input.selectAll()

    def dismiss(self) -> None:
        if self.isAncestorOf(self.window().focusWidget() or self.window()):
            self._lines.setFocus()
        self.hide()
        self.input.clear()

    def turn_to(self, task_id: str, diff: Diff) -> None:
        is_other = (task_id, diff.base, diff.head) != (self._task_id, self._diff.base, self._diff.head)
        self._task_id, self._diff = task_id, diff
        if is_other and self.input.text():
            self._found = None
            self._load(self._search)

    def _start_over(self, text: str) -> None:
        self._load.cancel()
        self._found, self._position = None, -1
        self._lines.painter.code.sought = re.compile(re.escape(text), re.IGNORECASE) if text else None
        self._lines.viewport().update()
        if text:
            self._typing.start()
        else:
            self._typing.stop()
            self.count.clear()

    async def _search(self) -> None:
        found = await self._context.backend.viewing.search(self._task_id, self._diff, self.input.text())
        shown = [match for match in found.matches if self._lines.section(match.path)]
        self._found = Matches(sorted(shown, key=self._file_number), found.truncated)
        self._position = min(self._position, len(shown) - 1)
        self._say()

    def _file_number(self, match: Match) -> int:
        section = self._lines.section(match.path)
        return self._lines.number_of(section) if section else 0

    async def _search_and_go(self) -> None:
        """The first match is the first in the file that is being read, or after it."""
        await self._search()
        here = self._lines.number_of(section) if (section := self._lines.current_file()) else 0
        matches = self._found.matches if self._found else []
        self._position = sum(self._file_number(match) < here for match in matches) - 1
        self.step(1)

    def step(self, by: int) -> None:
        if self._typing.isActive():
            self._typing.stop()
            self._load(self._search_and_go)
        elif self._found and self._found.matches:
            self._position = (self._position + by) % len(self._found.matches)
            self._say()
            self.match_chosen.emit(self._found.matches[self._position])

    def _say(self) -> None:
        if self._found and self._found.matches:
            count = QLocale().toString(len(self._found.matches)) + "+" * self._found.truncated
            self.count.setText(self.tr("{n} of {count}").format(n=max(1, self._position + 1), count=count))
        elif self._found and self._found.truncated:
            self.count.setText(self.tr("No matches in the first 64 MiB"))
        else:
            self.count.setText(self.tr("No matches"))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_press = event.type() is QEvent.Type.KeyPress
        if (
            is_press
            and isinstance(event, QKeyEvent)
            and event.key() in ENTER_KEYS
            and not self.input.composing
        ):
            self.step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
            return True
        return False
