"""Buttons. They take focus from Tab only, so the ring shows for the keyboard and not after a click."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QButtonGroup, QFrame, QPushButton, QSizePolicy, QToolButton

from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.labels import plain_tooltip, restyle
from agentcal_desktop.views.widgets.layouts import row

ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_ICON_GAP = 4
_ICON_COLORS = {"primary": "on_accent", "danger": "failed", "ghost": "muted"}


def no_mnemonic(text: str) -> str:
    """Buttons and menus swallow an ampersand unless it is doubled."""
    return text.replace("&", "&&")


class Button(QPushButton):
    """Kinds: plain, primary, danger, ghost. An icon needs the theme."""

    def __init__(
        self, text: str, kind: str = "plain", *, icon: str | None = None, theme: Theme | None = None
    ) -> None:
        super().__init__(no_mnemonic(text))
        self._theme, self._icon, self._key = theme, icon, ""
        self.setProperty("kind", kind)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        if theme and icon:
            self.setIconSize(QSize(14 + _ICON_GAP, 14))
            theme.changed.connect(self._tint)
            self._tint()

    def set_kind(self, kind: str) -> None:
        restyle(self, "kind", kind)
        self._tint()

    def show_key(self, key: str) -> None:
        """Names the key that presses the button, after its words. The page handles the key itself."""
        self._key = key.replace("Shift+", "⇧")
        restyle(self, "key_length", len(self._key))
        self.setAccessibleDescription(key)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._key:
            with QPainter(self) as painter:
                font = self.font()
                font.setPixelSize(11)
                painter.setFont(font)
                painter.setOpacity(0.6)
                right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(self.rect().adjusted(0, 1, -10, 0), right, self._key)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.click()
        else:
            super().keyPressEvent(event)

    def _tint(self) -> None:
        if self._theme and self._icon:
            color = _ICON_COLORS.get(self.property("kind"), "text")
            self.setIcon(self._theme.icon(self._icon, color, 14, gap=_ICON_GAP))


class OneClickButton(Button):
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second click would press the button, or act on the task, that has taken the first one's place."""


class IconButton(QToolButton):
    """`name` is both the tooltip and the accessible name."""

    def __init__(self, theme: Theme, icon: str, name: str, *, color: str = "muted", size: int = 28) -> None:
        super().__init__()
        self._theme, self._color = theme, color
        self.setFixedSize(size, size)
        self.setIconSize(QSize(16, 16))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        theme.changed.connect(self._tint)
        self.set_icon(icon, name)

    def set_icon(self, icon: str, name: str) -> None:
        self._icon = icon
        self.setAccessibleName(name)
        self.setToolTip(plain_tooltip(name))
        self._tint()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.click()
        else:
            super().keyPressEvent(event)

    def _tint(self) -> None:
        self.setIcon(self._theme.icon(self._icon, self._color))


class Segmented(QFrame):
    """One of a few choices, given as {value: words}. `changed` fires only when the user picks another."""

    changed = Signal(str)

    def __init__(self, options: Mapping[str, str], name: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.buttons = {str(value): Button(words) for value, words in options.items()}
        self._group = QButtonGroup(self)
        for index, button in enumerate(self.buttons.values()):
            button.setProperty("kind", None)
            button.setCheckable(True)
            self._group.addButton(button, index)
        self.setLayout(row(*self.buttons.values(), spacing=0, margins=(2, 2, 2, 2)))
        self.set_value(next(iter(self.buttons)))
        self._group.idToggled.connect(self._toggled)

    def value(self) -> str:
        return self._value

    def set_value(self, value: str) -> None:
        self._value = str(value)
        self.buttons[self._value].setChecked(True)

    def _toggled(self, index: int, checked: bool) -> None:
        value = list(self.buttons)[index]
        if checked and value != self._value:
            self._value = value
            self.changed.emit(value)
