"""The editor widget. Its document holds the Markdown source itself; only the drawing is rich."""

import math

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QHideEvent,
    QInputMethodEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTextBlock,
    QTextBlockFormat,
    QTextCursor,
    QTextOption,
)
from PySide6.QtWidgets import QFrame, QSizePolicy, QTextEdit, QWidget

from agentcal_desktop.views.editor import commands, syntax
from agentcal_desktop.views.editor.highlighter import Highlighter, is_code
from agentcal_desktop.views.editor.slash_menu import SlashMenu
from agentcal_desktop.views.editor.source import lines_of, with_lines
from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.buttons import ENTER_KEYS

PAUSE_MS = 800
MOST_STYLED_LINES = 2_000  # a longer text opens at once, unstyled
LONGEST_WORD_WRAPPED_LINE = 20_000
LEADING = 5
BOX = 16
SURROUNDS: dict[int, str] = {Qt.Key.Key_B: "**", Qt.Key.Key_I: "*", Qt.Key.Key_E: "`"}


class MarkdownEditor(QTextEdit):
    """Grows with its text up to its maximum height. `source()` is what `set_source` got, plus the edits."""

    settled = Signal()  # there are edits, and typing has paused, or the editor has lost focus or been hidden

    def __init__(self, theme: Theme, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._theme = theme
        self._original = ""
        self._last_text = ""
        self._composing = False
        self._highlighter = Highlighter(theme, self)
        self.menu = SlashMenu(theme, self)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self.setObjectName("markdownEditor")
        self.setAccessibleName(self.tr("Description"))
        self.setPlaceholderText(self.tr("Describe the task, or type / for headings, lists and code"))
        self.setAcceptRichText(False)
        self.setTabChangesFocus(True)
        self.setTabStopDistance(28)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Minimum)
        self.viewport().setMouseTracking(True)
        self.document().setDocumentMargin(0)
        self.set_source("")
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)
        self.textChanged.connect(self._changed)
        self.cursorPositionChanged.connect(self._cursor_moved)
        self._pause.timeout.connect(self.settled)
        self.menu.chosen.connect(self._start_block)
        theme.changed.connect(self._highlighter.rehighlight)

    def set_source(self, source: str) -> None:
        """Starts afresh: Undo does not reach back past this."""
        self._original = source
        lines = lines_of(source)
        document = self.document()
        self._highlighter.setDocument(None)
        self._highlighter.editing_line = None
        document.setUndoRedoEnabled(False)
        self.clear()
        endless = max(map(len, lines)) > LONGEST_WORD_WRAPPED_LINE
        wrap = QTextOption.WrapMode
        self.setWordWrapMode(wrap.WrapAnywhere if endless else wrap.WrapAtWordBoundaryOrAnywhere)
        roomy = QTextBlockFormat()
        roomy.setLineHeight(LEADING, QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value)
        cursor = QTextCursor(document)
        cursor.setBlockFormat(roomy)
        cursor.insertText("\n".join(lines))
        self.moveCursor(QTextCursor.MoveOperation.Start)
        if len(lines) <= MOST_STYLED_LINES:
            self._highlighter.setDocument(document)
            self._highlighter.rehighlight()
        document.setUndoRedoEnabled(True)
        self._last_text = document.toRawText()
        self._pause.stop()
        self.menu.hide()

    def source(self) -> str:
        lines = self.document().toRawText().split("\u2029")
        return self._original if lines == lines_of(self._original) else with_lines(self._original, lines)

    @property
    def is_typing(self) -> bool:
        return self._composing or self._pause.isActive()

    def settle(self) -> None:
        if self._pause.isActive():
            self._pause.stop()
            self.settled.emit()

    def _changed(self) -> None:
        if (text := self.document().toRawText()) != self._last_text:  # restyling counts as a change too
            self._last_text = text
            self._pause.start()

    def _cursor_moved(self) -> None:
        self._reveal_markers(self.hasFocus())
        if self.menu.isVisible():
            self._offer_styles()

    def _reveal_markers(self, editing: bool) -> None:
        before, editing = self._highlighter.editing_line, editing and not self.isReadOnly()
        now = self._highlighter.editing_line = self.textCursor().blockNumber() if editing else None
        if before != now and self._highlighter.document():
            for number in (before, now):
                if number is not None:
                    self._highlighter.rehighlightBlock(self.document().findBlockByNumber(number))

    def _offer_styles(self) -> None:
        query = commands.slash_query(self.textCursor())
        if query is None:
            self.menu.hide()
        else:
            caret, viewport = self.cursorRect().adjusted(0, -4, 0, 4), self.viewport()
            self.menu.offer(query, *map(viewport.mapToGlobal, (caret.topLeft(), caret.bottomLeft())))

    def _start_block(self, markdown: str) -> None:
        cursor = self.textCursor()
        commands.start_block(cursor, markdown)
        self.setTextCursor(cursor)

    # Keyboard

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and not self.isReadOnly():
            key = event.key()
            if event.type() == QEvent.Type.ShortcutOverride:
                styling = event.modifiers() == Qt.KeyboardModifier.ControlModifier and key in SURROUNDS
                if styling or (key == Qt.Key.Key_Escape and self.menu.isVisible()):
                    event.accept()
                    return True
            elif event.type() == QEvent.Type.KeyPress and key in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
                if self.menu.isVisible():
                    self.menu.choose()
                    return True
                if commands.indent(self.textCursor(), outward=key == Qt.Key.Key_Backtab):
                    return True
        return super().event(event)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._composing = bool(event.preeditString())
        super().inputMethodEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, cursor = event.key(), self.textCursor()
        if self.isReadOnly():
            super().keyPressEvent(event)
            return
        if self._composing and key in (*ENTER_KEYS, Qt.Key.Key_Escape):
            return
        if self.menu.isVisible() and self._steer_menu(key):
            return
        if key in ENTER_KEYS:
            self._enter(event)
        elif event.modifiers() == Qt.KeyboardModifier.ControlModifier and key in SURROUNDS:
            commands.surround(cursor, SURROUNDS[key])
            self.setTextCursor(cursor)
        elif key != Qt.Key.Key_Backspace or not commands.remove_marker(cursor):
            super().keyPressEvent(event)
            if event.text() == "/" and commands.slash_query(self.textCursor()) == "":
                self._offer_styles()

    def _enter(self, event: QKeyEvent) -> None:
        cursor, modifiers = self.textCursor(), event.modifiers()
        if modifiers & Qt.KeyboardModifier.ControlModifier:
            event.ignore()  # a form may submit on this key
        elif modifiers & Qt.KeyboardModifier.AltModifier:
            commands.toggle_check(cursor.block())
        elif modifiers & Qt.KeyboardModifier.ShiftModifier:
            cursor.insertText("\n")
        else:
            commands.new_line(cursor)
        self.ensureCursorVisible()

    def _steer_menu(self, key: int) -> bool:
        if key in ENTER_KEYS:
            self.menu.choose()
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.menu.step(1 if key == Qt.Key.Key_Down else -1)
        elif key == Qt.Key.Key_Escape:
            self.menu.hide()
        else:
            return False
        return True

    def createMimeDataFromSelection(self) -> QMimeData:
        data = QMimeData()
        data.setText(self.textCursor().selectedText().replace("\u2029", "\n"))
        return data

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() != Qt.FocusReason.MouseFocusReason:  # text must not move under a click
            self._reveal_markers(True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._reveal_markers(False)
        self.menu.hide()
        self.settle()

    def hideEvent(self, event: QHideEvent) -> None:
        self.menu.hide()
        self.settle()
        super().hideEvent(event)

    # Checkboxes and other drawn markers

    def marker_rect(self, block: QTextBlock, column: int = 0) -> QRect:
        cursor = QTextCursor(block)
        cursor.setPosition(block.position() + column)
        caret = self.cursorRect(cursor)
        return QRect(caret.left(), caret.top() + (caret.height() - BOX) // 2, BOX, BOX)

    def _checkbox_at(self, point: QPoint) -> QTextBlock | None:
        block = self.cursorForPosition(point).block()
        item = commands.item_in(block) if self._highlighter.document() and not self.isReadOnly() else None
        if item and item["check"] and self.marker_rect(block, item.start("marker")).contains(point):
            return block
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._tick(event):
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._tick(event):
            super().mouseDoubleClickEvent(event)

    def _tick(self, event: QMouseEvent) -> bool:
        block = self._checkbox_at(event.position().toPoint())
        if block is None or event.button() != Qt.MouseButton.LeftButton:
            return False
        commands.toggle_check(block)
        self.settle()
        return True

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        over_box = self._checkbox_at(event.position().toPoint()) is not None
        self.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if over_box else Qt.CursorShape.IBeamCursor
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._highlighter.document():
            with QPainter(self.viewport()) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                block = self.cursorForPosition(QPoint(0, max(event.rect().top() - BOX, 0))).block()
                while (
                    block.isValid() and (area := self._block_rect(block)).top() <= event.rect().bottom() + 2
                ):
                    self._decorate(painter, block, area)
                    block = block.next()
        super().paintEvent(event)

    def _block_rect(self, block: QTextBlock) -> QRect:
        area = self.document().documentLayout().blockBoundingRect(block).toRect()
        top = area.top() - self.verticalScrollBar().value()
        return QRect(0, top, self.viewport().width(), area.height())

    def _decorate(self, painter: QPainter, block: QTextBlock, area: QRect) -> None:
        color = self._theme.color
        if is_code(block):
            painter.fillRect(area.adjusted(0, -2, 0, LEADING - 1), color("hover"))
        elif item := commands.item_in(block):
            spot = self.marker_rect(block, item.start("marker"))
            if item["check"]:
                done = item["check"] != " "
                icon, tint = ("square-check", color("accent")) if done else ("square", color("muted"))
                painter.drawPixmap(spot, self._theme.pixmap(icon, tint, BOX, self.devicePixelRatioF()))
            elif item["bullet"]:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(color("text"))
                painter.drawEllipse(QPointF(spot.center()) + QPointF(0.5, 1), 2.2, 2.2)
        elif syntax.QUOTE.match(block.text()):
            painter.fillRect(QRect(0, area.top() - 2, 3, area.height() + LEADING), color("muted"))
        elif syntax.RULE.match(block.text()):
            painter.fillRect(QRect(0, area.center().y(), area.width(), 1), color("hairline"))

    def sizeHint(self) -> QSize:
        document = self.document()
        # Asking a long document for its height would lay all of it out.
        long = document.characterCount() > 50_000 or document.blockCount() > MOST_STYLED_LINES
        height = 10_000 if long else math.ceil(document.size().height())
        return QSize(320, height + 2 + self.height() - self.maximumViewportSize().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 24)
