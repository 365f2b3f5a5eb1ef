"""Paints a row of a diff. Long lines wrap, so the narrow panel never scrolls sideways."""

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QTextLayout, QTextOption
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from agentcal_desktop.domain.diffs import DiffLine
from agentcal_desktop.models.diff_lines import DiffLines, Index
from agentcal_desktop.models.diff_syntax import LONGEST_LINE, shown_text
from agentcal_desktop.views.theme import Theme

LINE_HEIGHT = 19
CAPTION_HEIGHT = 26
_BOTH_NUMBERS_FROM = 560
_SIGN_WIDTH = 18
_TONES = {"added": "running", "removed": "failed"}
_SIGNS = {"added": "+", "removed": "\N{MINUS SIGN}"}


def _thinned(color: QColor, alpha: float) -> QColor:
    color.setAlphaF(alpha)
    return color


class LineDelegate(QStyledItemDelegate):
    def __init__(self, theme: Theme, lines: DiffLines, view: QTableView) -> None:
        super().__init__(view)
        self._theme, self._lines, self._view = theme, lines, view
        self._font = theme.mono()
        self._digit = QFontMetrics(self._font).horizontalAdvance("0")
        self.hovered = -1

    @property
    def gutter(self) -> int:
        """The width left of the code."""
        return self._number_width() * (2 if self._has_both_numbers() else 1) + _SIGN_WIDTH + 4

    def _has_both_numbers(self) -> bool:
        return self._view.viewport().width() >= _BOTH_NUMBERS_FROM

    def _number_width(self) -> int:
        return self._lines.digits * self._digit + 10

    def height(self, row: int) -> int:
        line = self._lines.rows[row]
        return CAPTION_HEIGHT if isinstance(line, str) else self._laid_out(line).lineCount() * LINE_HEIGHT

    def _laid_out(self, line: DiffLine) -> QTextLayout:
        text = shown_text(line)
        if (rest := len(line.text) - LONGEST_LINE) > 0:
            text += self.tr(" … and {count} more characters").format(count=rest)
        layout, option = QTextLayout(text, self._font), QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setTextDirection(Qt.LayoutDirection.LeftToRight)
        layout.setTextOption(option)
        width = max(80, self._view.viewport().width() - self.gutter - 4)
        hanging = min((len(text) - len(text.lstrip(" ")) + 2) * self._digit, width // 3)
        layout.beginLayout()
        while (part := layout.createLine()).isValid():
            left = hanging if part.lineNumber() else 0
            part.setLineWidth(width - left)
            top = part.lineNumber() * LINE_HEIGHT + (LINE_HEIGHT - part.height()) // 2
            part.setPosition(QPointF(left, top))
        layout.endLayout()
        return layout

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, color = index.row(), self._theme.color
        line, area = self._lines.rows[row], QRect(option.rect)
        painter.save()
        if isinstance(line, str):
            area.setHeight(CAPTION_HEIGHT)
            self._paint_caption(painter, area, line)
        else:
            layout = self._laid_out(line)
            area.setHeight(layout.lineCount() * LINE_HEIGHT)
            if tone := _TONES.get(line.kind):
                painter.fillRect(area, _thinned(color(f"{tone}_fill"), 0.6))
            self._paint_gutter(painter, area, line, row == self.hovered)
            painter.setPen(color("text"))
            layout.draw(painter, QPointF(self.gutter, area.top()), self._formats(row, tone))
        if option.state & QStyle.StateFlag.State_Selected and self._view.hasFocus():
            painter.fillRect(area, _thinned(color("accent"), 0.14))
            painter.fillRect(QRect(0, area.top(), 2, area.height()), color("accent"))
        painter.restore()

    def _formats(self, row: int, tone: str | None) -> list[QTextLayout.FormatRange]:
        formats = []
        for start, length, name in self._lines.spans(row):
            formats.append(span := QTextLayout.FormatRange())
            span.start, span.length = start, length
            span.format.setForeground(self._theme.color(name))
        if tone and (edited := self._lines.edited(row)):
            formats.insert(0, span := QTextLayout.FormatRange())
            span.start, span.length = edited
            span.format.setBackground(_thinned(self._theme.color(tone), 0.2))
        return formats

    def _paint_caption(self, painter: QPainter, area: QRect, text: str) -> None:
        if text.startswith("@@"):
            text = self._hunk_title(text)
        painter.fillRect(area.adjusted(0, 2, 0, -2), _thinned(self._theme.color("control"), 0.7))
        painter.setFont(self._theme.font(12))
        painter.setPen(self._theme.color("muted"))
        area = area.adjusted(10, 0, -6, 0)
        shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, shown)

    def _hunk_title(self, header: str) -> str:
        _, numbers, within = header.split("@@", 2)
        start = max(1, int(numbers.partition("+")[2].partition(",")[0]))
        return " · ".join(filter(None, [self.tr("From line {number}").format(number=start), within.strip()]))

    def _paint_gutter(self, painter: QPainter, area: QRect, line: DiffLine, hovered: bool) -> None:
        theme, tone = self._theme, _TONES.get(line.kind)
        both = (line.old_number, line.new_number)
        cell = QRect(0, area.top(), self._number_width(), LINE_HEIGHT)
        painter.setFont(theme.mono(11))
        painter.setPen(theme.color(tone or "muted"))
        for number in both if self._has_both_numbers() else (line.new_number or line.old_number,):
            painter.drawText(
                cell, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, str(number or "")
            )
            cell.translate(cell.width(), 0)
        sign = QRect(cell.left() + 3, area.top() + 1, 16, 16)
        if hovered:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.color("accent"))
            painter.drawRoundedRect(sign, 4, 4)
            plus = theme.pixmap("plus", "on_accent", 12, self._view.devicePixelRatioF())
            painter.drawPixmap(sign.left() + 2, sign.top() + 2, plus)
        else:
            painter.drawText(sign, Qt.AlignmentFlag.AlignCenter, _SIGNS.get(line.kind, ""))
