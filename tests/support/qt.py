"""Drives widgets with real mouse and key events."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QMenu, QWidget

from tests.support.waiting import until


def click(widget, position=None):
    assert widget.isVisible()
    assert widget.isEnabled()
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=position or widget.rect().center())


def press(widget, key, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(widget, key, modifier)


def type_into(field, text):
    """Replaces a field's text. What a US keyboard cannot type arrives as an input method's commit."""
    field.setFocus()
    press(field, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    press(field, Qt.Key.Key_Delete)
    if text.isascii() and text.isprintable():
        QTest.keyClicks(field, text)
    else:
        event = QInputMethodEvent()
        event.setCommitString(text)
        QApplication.sendEvent(field, event)


def compose(field, text):
    """Leaves an input method in the middle of composing `text`."""
    QApplication.sendEvent(field, QInputMethodEvent(text, []))


def visible(root, kind=QWidget):
    return [widget for widget in root.findChildren(kind) if widget.isVisible()]


def buttons(root, name):
    return [each for each in visible(root, QAbstractButton) if name in (each.text(), each.accessibleName())]


def button(root, name):
    found = buttons(root, name)
    assert found, (
        f"no {name!r} among {[b.accessibleName() or b.text() for b in visible(root, QAbstractButton)]}"
    )
    return found[0]


def texts(root):
    return [label.text() for label in visible(root, QLabel)]


async def shown(root, kind):
    """Waits for a widget of this kind, such as a dialog, to show under `root`."""
    await until(lambda: visible(root, kind))
    return visible(root, kind)[-1]


def choose(combo, words):
    """Picks an entry with the arrow keys."""
    index = combo.findText(words)
    assert index >= 0, f"no {words!r} in the list"
    press(combo, Qt.Key.Key_Home)
    for _ in range(index):
        press(combo, Qt.Key.Key_Down)


def pick_from_menu(root, words):
    menu = visible(root, QMenu)[-1]
    action = next(action for action in menu.actions() if action.text() == words)
    click(menu, menu.actionGeometry(action).center())


async def submit(form):
    """Presses a form's main button and waits for the answer."""
    context = form.context
    click(form.save_button)
    await context.settled()


async def press_when_offered(root, name):
    click((await until(lambda: [each for each in buttons(root, name) if each.isEnabled()]))[0])
