"""Fits a block's title and note into its tile."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QTextLayout

LINE_HEIGHT = 14.5
SEPARATOR = " · "  # between the facts of a note
_ELIDE = Qt.TextElideMode.ElideRight
_LONGEST_TEXT = 160  # more never fits, and measuring it takes time


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    origin: QPointF  # of its baseline, from the corner of the text's box
    font: QFont


class Typesetter:
    def __init__(self, title_font: QFont, note_font: QFont) -> None:
        self.title_font, self._note_font = title_font, note_font
        self._title_metrics, self._note_metrics = QFontMetricsF(title_font), QFontMetricsF(note_font)
        self.baseline = (LINE_HEIGHT + self._title_metrics.capHeight()) / 2

    def one_line(self, title: str, width: float) -> str:
        # No letter is narrower than two pixels, so the rest need not be measured.
        return self._title_metrics.elidedText(
            " ".join(title[: int(width / 2) + 2].split()), _ELIDE, width + 1
        )

    def set(self, title: str, note: str, width: float, height: float, indent: float) -> list[Line]:
        """The first line begins at `indent`, after the icon. The note takes what the title leaves."""
        room = max(1, int(height / LINE_HEIGHT))
        title_room = min(4, room - 1) if note and room > 1 else min(4, room)
        titles = _wrap(title, self.title_font, width, indent, title_room)
        notes = self._note_lines(note, width, min(3, room - len(titles)))
        return [
            Line(
                text,
                QPointF(0 if number else indent, self.baseline + number * LINE_HEIGHT),
                self.title_font if number < len(titles) else self._note_font,
            )
            for number, text in enumerate(titles + notes)
        ]

    def _note_lines(self, note: str, width: float, most: int) -> list[str]:
        """A note that is too long breaks between its facts rather than within one."""
        facts = note.split(SEPARATOR)
        if most and len(facts) > 1 and self._note_metrics.horizontalAdvance(note) > width + 1:
            return [line for fact in facts[:most] for line in _wrap(fact, self._note_font, width, 0, 1)]
        return _wrap(note, self._note_font, width, 0, most)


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
        lines.append(metrics.elidedText(part, _ELIDE, room + 1))
    layout.endLayout()
    return lines
