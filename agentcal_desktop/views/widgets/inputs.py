"""Fields. Enter never submits while an input method is composing, and text is never rewritten."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
)

from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.buttons import ENTER_KEYS
from agentcal_desktop.views.widgets.menus import round_popup


class LineInput(QLineEdit):
    submitted = Signal()

    def __init__(self, name: str, placeholder: str = "", text: str = "") -> None:
        super().__init__()
        self._composing = False
        self.setMaxLength(2**31 - 1)  # past a limit the engine refuses; Qt would cut silently
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self.setText(text)

    @property
    def composing(self) -> bool:
        return self._composing

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._composing = bool(event.preeditString())
        super().inputMethodEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._composing and event.key() in (*ENTER_KEYS, Qt.Key.Key_Escape):
            return
        if event.key() in ENTER_KEYS:
            self.submitted.emit()
        else:
            super().keyPressEvent(event)


class SearchInput(LineInput):
    """A page's search field, where Ctrl+F goes."""

    def __init__(self, theme: Theme, name: str, placeholder: str = "") -> None:
        super().__init__(name, placeholder or name)
        self._theme = theme
        self.setMaximumWidth(320)
        self._glass = self.addAction(theme.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        theme.changed.connect(self._tint)

    def _tint(self) -> None:
        self._glass.setIcon(self._theme.icon("search"))


class TextInput(QPlainTextEdit):
    """Ctrl+Enter submits. With `enter_submits` so does Enter, and Shift+Enter breaks a line."""

    submitted = Signal()

    def __init__(
        self, name: str, placeholder: str = "", text: str = "", *, enter_submits: bool = False
    ) -> None:
        super().__init__()
        self._composing = False
        self._enter_submits = enter_submits
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self.setTabChangesFocus(True)
        self.setTabStopDistance(28)
        self.set_text(text)

    def setPlaceholderText(self, text: str) -> None:
        if text != self.placeholderText():
            super().setPlaceholderText(text)
            self.viewport().update()  # Qt repaints only when a placeholder comes or goes

    def set_text(self, text: str) -> None:
        self.setPlainText(text)
        self._source, self._as_loaded = text, self.document().toRawText()

    def text(self) -> str:
        """Byte for byte what was set, unless it was edited. `toPlainText` would drop no-break spaces."""
        raw = self.document().toRawText()
        if raw == self._as_loaded:
            return self._source
        return raw.replace("\u2029", "\r\n" if "\r\n" in self._source else "\n")

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._composing = bool(event.preeditString())
        super().inputMethodEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._composing and event.key() in (*ENTER_KEYS, Qt.Key.Key_Escape):
            return
        if event.key() not in ENTER_KEYS:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")  # Qt's own Shift+Enter inserts U+2028
            self.ensureCursorVisible()
        elif self._enter_submits or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.submitted.emit()
        else:
            super().keyPressEvent(event)


class Combo(QComboBox):
    """A choice among (value, words) pairs. Values stay Python objects, None included."""

    def __init__(self, name: str, options: Iterable[tuple[Any, str]] = (), value: Any = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setItemDelegate(QStyledItemDelegate(self))  # the default delegate ignores the style sheet
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        round_popup(self.view().window())
        self.set_options(options, value)

    def set_options(self, options: Iterable[tuple[Any, str]], value: Any = None) -> None:
        pairs = list(options)
        self._values = [option for option, _ in pairs]
        self.clear()
        self.addItems([words for _, words in pairs])
        self.set_value(value)

    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def set_value(self, value: Any) -> None:
        if value in self._values:
            self.setCurrentIndex(self._values.index(value))

    def shown_text(self) -> str:
        """The choice, with an ellipsis where Qt would cut it in the middle of a letter."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        field = self.style().subControlRect(
            QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField, self
        )
        return self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideRight, field.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        option.currentText = self.shown_text()
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a form must not change the value


class NumberInput(QSpinBox):
    """`lowest_means` is shown in place of the lowest value, such as "Automatic"."""

    def __init__(
        self, name: str, low: int, high: int, value: int, suffix: str = "", lowest_means: str = ""
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setRange(low, max(high, value))
        self.setValue(value)
        self.setSuffix(suffix)
        self.setSpecialValueText(lowest_means)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
