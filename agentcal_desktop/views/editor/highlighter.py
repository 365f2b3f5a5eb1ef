"""Styles Markdown source in place. Markers shrink away except on the line being edited."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QFont, QSyntaxHighlighter, QTextBlock, QTextCharFormat

from agentcal_desktop.views.editor import syntax
from agentcal_desktop.views.theme import Theme

PROSE = -1  # a block's state; inside fenced code the state names the closing fence
CLOSING_FENCE = 0
HEADING_PIXELS = (20, 17, 15, 13, 13, 13)
LONGEST_STYLED_LINE = 10_000


def is_code(block: QTextBlock) -> bool:
    return block.userState() != PROSE


class Highlighter(QSyntaxHighlighter):
    def __init__(self, theme: Theme, parent: QObject) -> None:
        super().__init__(parent)
        self._theme = theme
        self.editing_line: int | None = None

    def highlightBlock(self, text: str) -> None:
        text = syntax.in_qt_units(text)
        if self._style_fenced(text):
            return
        self.setCurrentBlockState(PROSE)
        base = QTextCharFormat()
        if heading := syntax.HEADING.match(text):
            base.setFont(self._theme.font(HEADING_PIXELS[len(heading[1]) - 1], QFont.Weight.DemiBold))
            self.setFormat(0, len(text), base)
            self.setFormat(0, heading.end(), self._marker(base))
        elif item := syntax.ITEM.match(text):
            if item["check"] in ("x", "X"):
                base.setForeground(self._theme.color("muted"))
                self.setFormat(item.end(), len(text), base)
            if item["check"]:
                self._make_room(item.start("marker"), len(item["marker"]), 24)
            elif item["bullet"]:
                self._make_room(item.start("marker"), 2, 18)
            else:
                self.setFormat(0, item.end(), self._theme.color("muted"))
        elif syntax.QUOTE.match(text):
            self._make_room(0, 2, 14)
        elif syntax.RULE.match(text):
            self.setFormat(0, len(text), self._marker(base))
        if len(text) <= LONGEST_STYLED_LINE:
            self._style_inline(text, base)

    def _style_fenced(self, text: str) -> bool:
        inside = self.previousBlockState()
        fence = syntax.FENCE.match(text)
        code = 2 * len(fence[1]) + (fence[1][0] == "~") if fence else 0
        look = QTextCharFormat()
        look.setFont(self._theme.mono(12))
        if inside <= CLOSING_FENCE:
            if not fence:
                return False
            state = code
        elif fence and code >= inside and code % 2 == inside % 2 and text.strip() == fence[1]:
            state = CLOSING_FENCE
        else:
            state = inside
        if state != inside:
            look.setForeground(self._theme.color("muted"))
        self.setFormat(0, len(text), look)
        self.setCurrentBlockState(state)
        return True

    def _style_inline(self, text: str, base: QTextCharFormat) -> None:
        for match in syntax.INLINE.finditer(text):
            style = str(match.lastgroup)
            look = QTextCharFormat(base)
            if style == "code":
                look.setFont(self._theme.mono(12))
                look.setBackground(self._theme.color("hover"))
            elif style == "bold":
                look.setFontWeight(QFont.Weight.Bold)
            elif style == "italic":
                look.setFontItalic(True)
            else:
                look.setFontStrikeOut(True)
            marker = self._marker(look, keep_width=style == "code")
            self.setFormat(match.start(), len(match[0]), marker)
            self.setFormat(match.start(style), len(match[style]), look)

    def _marker(self, around: QTextCharFormat, keep_width: bool = False) -> QTextCharFormat:
        look = QTextCharFormat(around)
        if self.currentBlock().blockNumber() == self.editing_line:
            look.setForeground(self._theme.color("muted"))
        else:
            look.setForeground(Qt.GlobalColor.transparent)
            look.setFontLetterSpacingType(QFont.SpacingType.PercentageSpacing)
            look.setFontLetterSpacing(50 if keep_width else 1)
        return look

    def _make_room(self, start: int, length: int, pixels: int) -> None:
        """Blanks a marker to a fixed width, for the editor to paint a bullet or a box there."""
        look = QTextCharFormat()
        look.setFont(self._theme.mono(12))
        look.setForeground(Qt.GlobalColor.transparent)
        look.setFontLetterSpacingType(QFont.SpacingType.PercentageSpacing)
        look.setFontLetterSpacing(100 * pixels / (length * 7.2))  # a 12 px fixed-pitch letter is 7.2 px wide
        self.setFormat(start, length, look)
