"""The changed files by folder, in the order of the scroll, which it follows."""

import posixpath
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent
from PySide6.QtWidgets import QStyleOptionViewItem, QToolTip

from agentcal_desktop.views.diff.lines import Lines
from agentcal_desktop.views.diff.pen import Pen
from agentcal_desktop.views.diff.sections import Section
from agentcal_desktop.views.diff.table import BareTable
from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.buttons import ENTER_KEYS
from agentcal_desktop.views.widgets.labels import plain_tooltip

_INDENT = 12
_DEEPEST_INDENT = 7
_DEEPEST = 40  # below that a file's row holds the rest of its path


class Node(NamedTuple):
    depth: int
    name: str
    section: Section  # the file, or the first one under this node
    folder: str | None = None  # a folder's path; "" for the heading of a task's work


def nodes(sections: list[Section], closed: set[str], prefix: str = "", depth: int = 0) -> Iterator[Node]:
    """A folder that holds only one folder shares its row."""

    def folder_of(section: Section) -> str:
        name, slash, _ = section.file.path[len(prefix) :].partition("/")
        return name + slash if slash and depth < _DEEPEST else ""

    for folder, run in groupby(sections, folder_of):
        if not folder:
            yield from (Node(depth, section.file.path[len(prefix) :], section) for section in run)
            continue
        inside = list(run)
        folders = {section.file.path.rpartition("/")[0] for section in inside}
        path = max(posixpath.commonpath(list(folders)) + "/", prefix + folder, key=len)
        yield Node(depth, path[len(prefix) : -1], inside[0], path)
        if path not in closed:
            yield from nodes(inside, closed, path, depth + 1)


class FileTree(BareTable[Node]):
    file_opened = Signal()  # by a click or by Enter, as against passing over it with the arrows

    def __init__(self, theme: Theme, lines: Lines) -> None:
        super().__init__(theme)
        self.setAccessibleName(self.tr("Changed files"))
        self._lines = lines
        self._closed: set[str] = set()
        self._numbers: dict[str, int] = {}
        self._followed: Section | None = None
        self.clicked.connect(lambda index: self._open(index.row()))
        lines.moved.connect(self._follow)

    def clear(self) -> None:
        self._closed = set()
        self.fill()

    def fill(self) -> None:
        groups: list[list[Section]] = []
        for section in self._lines.sections:
            if section.heading or not groups:
                groups.append([])
            groups[-1].append(section)
        rows, scrolled, chosen = [], self.verticalScrollBar().value(), self.currentIndex().row()
        for group in groups:
            rows += [Node(0, group[0].heading, group[0], "")] if group[0].heading else []
            rows += nodes(group, self._closed)
        self._numbers = {node.folder or node.section.file.path: number for number, node in enumerate(rows)}
        self.set_rows(rows)
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled)
        if self.hasFocus() and rows:
            self.choose_row(min(max(0, chosen), len(rows) - 1))
        else:
            self._followed = None
            self._follow()

    def _follow(self) -> None:
        section = self._lines.current_file() or next(iter(self._lines.sections), None)
        if section is None or section is self._followed:
            return
        self._followed, path = section, section.file.path
        while path not in self._numbers and path:  # its folder is closed
            path = path[: path.rstrip("/").rfind("/") + 1]
        self.choose_row(self._numbers.get(path, -1))

    def _open(self, number: int) -> None:
        if (node := self.rows[number]).folder:
            self._closed ^= {node.folder}
            self.fill()
            self.choose_row(number)
        else:
            self.file_opened.emit()
            self._lines.go_to_file(node.section)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, number = event.key(), self.currentIndex().row()
        folder = self.rows[number].folder if number >= 0 else None
        if key in ENTER_KEYS and number >= 0:
            self._open(number)
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            if folder and (folder in self._closed) == (key == Qt.Key.Key_Right):
                self._open(number)
        else:
            super().keyPressEvent(event)
            if (now := self.currentIndex().row()) != number and self.rows[now].folder is None:
                self._lines.go_to_file(self.rows[now].section)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (number := self.rowAt(event.y())) >= 0:
            QToolTip.showText(event.globalPos(), plain_tooltip(self.spoken(self.rows[number])), self)
            return True
        return super().viewportEvent(event)

    def spoken(self, row: Node) -> str:
        return self._lines.painter.spoken_file(row.section) if row.folder is None else row.folder or row.name

    def paint_row(self, pen: Pen, option: QStyleOptionViewItem, number: int) -> None:
        node = self.rows[number]
        area = QRect(option.rect).adjusted(6 + _INDENT * min(node.depth, _DEEPEST_INDENT), 0, -6, 0)
        if number == self.currentIndex().row():
            pen.fill(option.rect, "selection" if self.hasFocus() else "hover", radius=6)
        if node.folder == "":
            pen.text(area, node.name, weight=500)
        elif node.folder:
            pen.icon(area, "chevron-right" if node.folder in self._closed else "chevron-down", "faint")
            pen.text(area, node.name, px=13, elide=Qt.TextElideMode.ElideMiddle)
        else:
            is_viewed, is_secret = node.section.is_viewed, node.section.file.looks_secret
            if is_viewed and not is_secret:
                pen.icon(area, "check", "accent")
            else:
                pen.status_icon(area, node.section.file)
            pen.counts_at_right(area, node.section, pen.width(node.name, 13))
            color = "failed" if is_secret else "muted" if is_viewed else "text"
            pen.text(area, node.name, color, 13, elide=Qt.TextElideMode.ElideMiddle)
