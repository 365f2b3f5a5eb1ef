"""Draws one row of the log: time, icon and text, with a tool call and its output as one card."""

import math
from datetime import datetime

from PySide6.QtCore import QLocale, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QTextLayout, QTextOption
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from agentcal_desktop.domain.logs import Kind, Tool
from agentcal_desktop.domain.records import PERSON_AUTHOR, LogLine
from agentcal_desktop.models.log import SHOWN_CHARACTERS, Entry, Index, LogModel
from agentcal_desktop.views.editor.syntax import in_qt_units
from agentcal_desktop.views.task_panel.modes import author_name
from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.words import clock_text

LINE = 18
PADDING = 3
ROW_HEIGHT = LINE + 2 * PADDING
MARGIN = 6
ICON = 14
PROSE_LINES = 14
CODE_LINES = 3
KIND_ICONS: dict[str, str] = {
    Kind.MESSAGE: "message-square",
    Kind.NOTE: "info",
    Kind.PLAN: "list-checks",
    Kind.REQUEST: "hand",
    Kind.ANSWER: "reply",
    Kind.RECEIPT: "send",
}
TOOL_ICONS: dict[str | None, str] = {
    Tool.READ: "file-text",
    Tool.EDIT: "pencil",
    Tool.RUN: "terminal",
    Tool.SEARCH: "search",
}


class LogDelegate(QStyledItemDelegate):
    def __init__(self, model: LogModel, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self._model = model
        self._theme = theme
        self.query = ""
        self._prose, self._code, self._small = theme.font(13), theme.mono(12), theme.font(11)
        widest = clock_text(datetime(2000, 1, 1, 20, 48).astimezone())
        self._clock_width = QFontMetrics(self._small).horizontalAdvance(widest) + 4

    @property
    def _text_left(self) -> int:
        return MARGIN + self._clock_width + 6 + ICON + 7

    def _is_code(self, line: LogLine) -> bool:
        return line.kind in (Kind.TOOL, Kind.OUTPUT)

    def _font(self, line: LogLine) -> QFont:
        return self._code if self._is_code(line) else self._prose

    def _color(self, line: LogLine, quiet: bool = False) -> QColor:
        if line.level in ("error", "warn"):
            return self._theme.tone("failed" if line.level == "error" else "queued").text
        if line.kind in (Kind.RECEIPT, Kind.REQUEST, Kind.ANSWER):
            return self._theme.tone("needs_you").text
        return self._theme.color("muted" if quiet or line.kind == Kind.NOTE else "text")

    def text(self, line: LogLine) -> str:
        text = line.message[:SHOWN_CHARACTERS].rstrip()
        if line.kind != Kind.RECEIPT:
            return text
        author = self._model.author(line)
        name = author_name(author) if author else self.tr("Message")
        return self.tr("{author}: {text}  ✓ delivered").format(author=name, text=text)

    def _lay_out(self, entry: Entry, width: int) -> tuple[QTextLayout, bool]:
        """The wrapped text, and whether some of it is left out."""
        line = entry.line
        text = self.text(line).replace("\r", "").replace("\n", "\u2028").expandtabs(4)
        layout = QTextLayout(text, self._font(line))
        wrapping = QTextOption()
        wrapping.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(wrapping)
        room = width - self._text_left - MARGIN - (ICON + 4 if entry.output_lines else 0)
        limit = CODE_LINES if self._is_code(line) else PROSE_LINES
        shown = 0
        layout.beginLayout()
        while layout.lineCount() < limit and (row := layout.createLine()).isValid():
            row.setLineWidth(max(room, 40))
            row.setPosition(QPointF(0, row.lineNumber() * LINE + math.floor((LINE - row.height()) / 2)))
            shown = row.textStart() + row.textLength()
        layout.endLayout()
        return layout, shown < len(in_qt_units(text)) or len(line.message) > SHOWN_CHARACTERS

    def height(self, entry: Entry, width: int) -> int:
        layout, clipped = self._lay_out(entry, width)
        lines = max(layout.lineCount(), 1) + clipped + (entry.last_output is not None)
        in_card = entry.nested or entry.output_lines
        return lines * LINE + 2 * PADDING + (4 if in_card and entry.ends_card else 0)

    def is_on_more(self, entry: Entry, width: int, y: int) -> bool:
        """Whether `y`, from the top of the row, is on the "Show all" link."""
        layout, clipped = self._lay_out(entry, width)
        return clipped and (y - PADDING) // LINE == layout.lineCount()

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, ROW_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if (entry := self._model.entry(index.row())) is None:
            return
        area: QRect = option.rect
        painter.save()
        painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_ground(painter, entry, area, bool(option.state & QStyle.StateFlag.State_Selected))
        self._paint_gutter(painter, entry, area)
        layout, clipped = self._lay_out(entry, area.width())
        left, top = area.left() + self._text_left, area.top() + PADDING
        painter.setPen(self._color(entry.line, quiet=entry.nested))
        layout.draw(painter, QPointF(left, top), self._matches(layout.text()))
        below = QRect(left, top + max(layout.lineCount(), 1) * LINE, area.right() - left - MARGIN, LINE)
        if clipped:
            self._write(painter, below, self.tr("Show all"), self._small, self._theme.tone("pr_open").text)
            below.translate(0, LINE)
        if last := entry.last_output:
            count = self.tr("{count} lines").format(count=QLocale().toString(entry.output_lines))
            count = count if entry.output_lines > 1 else ""
            self._write(painter, below, count, self._small, self._theme.color("muted"), right=True)
            below.setRight(below.right() - QFontMetrics(self._small).horizontalAdvance(count) - 10)
            summary = " ".join(last.message[:300].split())
            self._write(painter, below, summary, self._code, self._color(last, quiet=True))
        painter.restore()

    def _paint_ground(self, painter: QPainter, entry: Entry, area: QRect, selected: bool) -> None:
        shape = QRectF(area)
        in_card = bool(entry.nested or entry.output_lines)
        if in_card:  # corners that lie outside the row are clipped away, so the rows of a card join up
            shape.adjust(0, -8 if entry.nested else 1, 0, -2 if entry.ends_card else 8)
        if in_card or selected:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self._theme.tone("pr_open").fill if selected else self._theme.color("panel"))
            painter.drawRoundedRect(shape, 6, 6)

    def _paint_gutter(self, painter: QPainter, entry: Entry, area: QRect) -> None:
        if entry.nested:
            return
        line, muted = entry.line, self._theme.color("muted")
        top = area.top() + PADDING
        clock = QRect(area.left() + MARGIN, top, self._clock_width, LINE)
        self._write(painter, clock, clock_text(line.timestamp), self._small, muted, right=True)
        icon = TOOL_ICONS.get(line.tool, "wrench") if line.kind == Kind.TOOL else KIND_ICONS.get(line.kind)
        ratio = painter.device().devicePixelRatioF()
        if line.kind == Kind.RECEIPT and self._model.author(line) == PERSON_AUTHOR:
            icon = "user"
        if line.level == "error":
            icon = "circle-alert"
        if icon:
            tint = self._color(line, quiet=True)
            painter.drawPixmap(clock.right() + 7, top + 2, self._theme.pixmap(icon, tint, ICON, ratio))
        if entry.output_lines:
            chevron = self._theme.pixmap(
                "chevron-down" if entry.is_open else "chevron-right", muted, ICON, ratio
            )
            painter.drawPixmap(area.right() - MARGIN - ICON, top + 2, chevron)

    def _matches(self, text: str) -> list[QTextLayout.FormatRange]:
        marks: list[QTextLayout.FormatRange] = []
        lowered, wanted, tone = text.lower(), self.query.lower(), self._theme.tone("queued")
        start = lowered.find(wanted) if wanted else -1
        while start >= 0 and len(marks) < 100:
            mark = QTextLayout.FormatRange()
            mark.start, mark.length = len(in_qt_units(lowered[:start])), len(in_qt_units(wanted))
            look = mark.format
            look.setBackground(tone.text)
            look.setForeground(tone.fill)
            mark.format = look
            marks.append(mark)
            start = lowered.find(wanted, start + len(wanted))
        return marks

    @staticmethod
    def _write(
        painter: QPainter, area: QRect, text: str, font: QFont, color: QColor, right: bool = False
    ) -> None:
        painter.setFont(font)
        painter.setPen(color)
        if not right:
            text = QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, area.width())
        side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
        painter.drawText(area, side | Qt.AlignmentFlag.AlignVCenter, text)
