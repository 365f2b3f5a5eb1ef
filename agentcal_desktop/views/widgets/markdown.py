"""Markdown that an agent wrote, to read and select. HTML in it stays text, and nothing is loaded."""

import math
import re

from PySide6.QtCore import QRectF, QSize, Qt, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QTextDocument,
    QTextOption,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QTextBrowser, QWidget

from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.web_address import web_address
from agentcal_desktop.views.widgets.buttons import ENTER_KEYS, Button
from agentcal_desktop.views.widgets.labels import plain_tooltip
from agentcal_desktop.views.widgets.layouts import column
from agentcal_desktop.views.widgets.markdown_style import CODE_PADDING, INDENT, Decorations, fill

MOST_CHARACTERS = 6000
MOST_LINES = 120


class MarkdownText(QWidget):
    """As tall as its text. A very long text is cut, with a button that shows all of it."""

    def __init__(
        self,
        theme: Theme,
        text: str = "",
        *,
        most_characters: int = MOST_CHARACTERS,
        most_lines: int = MOST_LINES,
    ) -> None:
        super().__init__()
        self._limits = most_characters, most_lines
        self._text, self._is_whole = "", False
        self.view = _Page(theme)
        self.view.setAccessibleName(self.tr("Text"))
        self.show_all = Button(self.tr("Show all"), "ghost", icon="chevron-down", theme=theme)
        self.show_all.clicked.connect(self._unfold)
        self.setLayout(column(self.view, self.show_all, spacing=4))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.show_all.hide()
        theme.changed.connect(self._render)
        self.set_text(text)

    def set_text(self, text: str) -> None:
        """The same text again changes nothing, so a selection outlives a refresh."""
        if text != self._text:
            self._is_whole = self._is_whole and text.startswith(self._text)
            self._text = text
            self._render()

    def text(self) -> str:
        return self._text

    def shown_text(self) -> str:
        return self.view.toPlainText()

    def _unfold(self) -> None:
        self._is_whole = True
        self.view.setFocus()
        self._render()

    def _render(self) -> None:
        shown = self._text if self._is_whole else _beginning(self._text, *self._limits)
        self.view.show_markdown(shown)
        self.show_all.setVisible(shown != self._text)


def _beginning(text: str, most_characters: int, most_lines: int) -> str:
    lines = text[:most_characters].split("\n")
    if len(text) > most_characters and len(lines[-1]) < most_characters // 2:
        lines.pop()  # half a line could be half a table's row
    elif len(text) > most_characters:
        lines[-1] = re.sub(r" \S{0,20}$", "", lines[-1]) + "…"
    if len(lines) > most_lines and re.fullmatch(r"[ :-]*\|[ |:-]*", lines[most_lines]):
        most_lines -= 1  # a table's heading is plain text without the rule under it
    return "\n".join(lines[:most_lines])


class _Page(QTextBrowser):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._decorations = Decorations()
        self._heights: dict[int, int] = {}
        self._document: QTextDocument | None = None
        self.setObjectName("plainText")
        self.setOpenLinks(False)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.anchorClicked.connect(self._open)
        self.highlighted.connect(self._name_link)
        self.verticalScrollBar().rangeChanged.connect(self._hold_still)

    def show_markdown(self, markdown: str) -> None:
        document = QTextDocument(self)
        self._decorations = fill(document, markdown, self._theme)
        option = document.defaultTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        document.setDefaultTextOption(option)
        self.setDocument(document)
        if self._document:
            self._document.deleteLater()
        self._document = document
        self._heights.clear()
        has_links = self._decorations.has_links
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if has_links else Qt.FocusPolicy.ClickFocus)
        self.updateGeometry()

    def heightForWidth(self, width: int) -> int:
        document = self.document()
        if document.isEmpty():
            return 0
        if width not in self._heights:
            shown = document.textWidth()
            document.setTextWidth(width)
            self._heights[width] = math.ceil(document.size().height())
            document.setTextWidth(shown)
        return self._heights[width]

    def sizeHint(self) -> QSize:
        return QSize(320, self.heightForWidth(self.width()))

    def minimumSizeHint(self) -> QSize:
        return QSize(40, 0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Keys that scroll or act belong to the page around the text."""
        copies = event.matches(QKeySequence.StandardKey.Copy)
        opens = event.key() in ENTER_KEYS and self.textCursor().charFormat().isAnchor()
        if copies or opens or event.matches(QKeySequence.StandardKey.SelectAll):
            super().keyPressEvent(event)
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, found = self._theme, self._decorations
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.color("hover"))
            for first, last in found.code:
                area = self._area(first).united(self._area(last))
                area.setRight(self.viewport().width())
                painter.drawRoundedRect(area.adjusted(-CODE_PADDING, -CODE_PADDING, 0, CODE_PADDING), 6, 6)
            painter.setBrush(theme.color("border"))
            for number in found.quotes:
                area = self._area(number)
                painter.drawRoundedRect(QRectF(area.left() - 13, area.top(), 3, area.height()), 1.5, 1.5)
            for number, is_done in found.boxes.items():
                icon, color = ("square-check", "running") if is_done else ("square", "muted")
                area = self._area(number)
                box = theme.pixmap(icon, color, 14, self.devicePixelRatioF())
                painter.drawPixmap(round(area.left()) - INDENT + 2, round(area.top()) + 1, box)
        super().paintEvent(event)

    def _area(self, number: int) -> QRectF:
        """Where the lines of a block are."""
        block = self.document().findBlockByNumber(number)
        corner = self.document().documentLayout().blockBoundingRect(block).topLeft()
        lines = block.layout()
        if not lines.lineCount():
            return QRectF()
        return lines.lineAt(0).rect().united(lines.lineAt(lines.lineCount() - 1).rect()).translated(corner)

    def _hold_still(self) -> None:
        self.verticalScrollBar().setMaximum(0)

    def _name_link(self, url: QUrl) -> None:
        self.setToolTip(plain_tooltip(url.toString()))

    def _open(self, url: QUrl) -> None:
        if address := web_address(url.toString()):
            QDesktopServices.openUrl(address)
