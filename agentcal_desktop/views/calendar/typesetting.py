"""Fits a block's title and note into its tile."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QTextLayout

LINE_HEIGHT = 14.5
_LONGEST_TEXT = 160  # more never fits, and measuring it takes time


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    origin: QPointF  # of its baseline, from the corner of the text's box
    font: QFont


class Typesetter:
    def __init__(self, title_font: QFont, note_font: QFont) -> None:
        self._title_font, self._note_font = title_font, note_font
        self._baseline = (LINE_HEIGHT + QFontMetricsF(title_font).capHeight()) / 2

    def set(self, title: str, note: str, width: float, height: float, indent: float) -> list[Line]:
        """The first line begins at `indent`, after the icon. The note takes what the title leaves."""
        room = max(1, int(height / LINE_HEIGHT))
        title_room = min(4, room - 1) if note and room > 1 else min(4, room)
        titles = _wrap(title, self._title_font, width, indent, title_room)
        notes = _wrap(note, self._note_font, width, 0, min(3, room - len(titles)))
        return [
            Line(
                text,
                QPointF(0 if number else indent, self._baseline + number * LINE_HEIGHT),
                self._title_font if number < len(titles) else self._note_font,
            )
            for number, text in enumerate(titles + notes)
        ]


def _wrap(text: str, font: QFont, width: float, indent: float, most: int) -> list[str]:
    """Breaks text between words. What is still too long, such as the last line, ends in an ellipsis."""
    text = " ".join(text[:_LONGEST_TEXT].split())
    units = text.encode("utf-16-le")  # Qt counts in these
    metrics = QFontMetricsF(font)
    layout = QTextLayout(text, font)
    layout.beginLayout()
    lines: list[str] = []
    while text and len(lines) < most and (line := layout.createLine()).isValid():
        room = width - (0 if lines else indent)
        line.setLineWidth(room)
        end = None if len(lines) == most - 1 else 2 * (line.textStart() + line.textLength())
        part = units[2 * line.textStart() : end].decode("utf-16-le").rstrip()
        lines.append(metrics.elidedText(part, Qt.TextElideMode.ElideRight, room + 1))
    layout.endLayout()
    return lines
