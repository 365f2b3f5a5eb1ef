"""Edits that a key or a click makes to Markdown source. Each is one step of Undo."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtGui import QTextBlock, QTextCursor

from agentcal_desktop.views.editor import syntax
from agentcal_desktop.views.editor.highlighter import is_code
from agentcal_desktop.views.editor.slash_menu import CODE_BLOCK, DIVIDER


@contextmanager
def _one_step(cursor: QTextCursor) -> Iterator[None]:
    cursor.beginEditBlock()
    yield
    cursor.endEditBlock()


def _replace(block: QTextBlock, start: int, end: int, text: str) -> None:
    cursor = QTextCursor(block)
    cursor.setPosition(block.position() + start)
    cursor.setPosition(block.position() + end, QTextCursor.MoveMode.KeepAnchor)
    cursor.insertText(text)


def item_in(block: QTextBlock) -> re.Match[str] | None:
    return None if is_code(block) else syntax.ITEM.match(block.text())


def new_line(cursor: QTextCursor) -> None:
    """Continues a list or the indentation of code; on an empty item, ends the list."""
    block = cursor.block()
    text, item = block.text(), item_in(block)
    if item and not cursor.hasSelection() and cursor.positionInBlock() >= item.end():
        if text[item.end() :].strip():
            cursor.insertText("\n" + syntax.next_marker(item))
        elif not indent(cursor, outward=True):
            _replace(block, 0, len(text), "")
    elif is_code(block):
        margin = text[: len(text) - len(text.lstrip(" \t"))]
        cursor.insertText("\n" + margin[: cursor.positionInBlock()])
    else:
        cursor.insertText("\n")


def indent(cursor: QTextCursor, outward: bool) -> bool:
    block = cursor.block()
    if not (item := item_in(block)):
        return False
    step = 3 if item["number"] else 2
    if outward:
        _replace(block, 0, 1 if item["indent"].startswith("\t") else min(step, len(item["indent"])), "")
        return bool(item["indent"])
    # Only beneath another item, so that Tab still leaves the editor in the end.
    previous = item_in(block.previous()) if block.previous().isValid() else None
    if not previous or len(item["indent"]) > len(previous["indent"]):
        return False
    _replace(block, 0, 0, " " * step)
    return True


def remove_marker(cursor: QTextCursor) -> bool:
    """Backspace just after a bullet or a box deletes the whole marker."""
    item = item_in(cursor.block())
    if not item or cursor.hasSelection() or cursor.positionInBlock() != item.end():
        return False
    _replace(cursor.block(), item.start("marker"), item.end(), "")
    return True


def toggle_check(block: QTextBlock) -> None:
    if (item := item_in(block)) and item["check"]:
        _replace(block, item.start("check"), item.end("check"), "x" if item["check"] == " " else " ")


def surround(cursor: QTextCursor, marker: str) -> None:
    start, end = cursor.selectionStart(), cursor.selectionEnd()
    with _one_step(cursor):
        for position in (end, start):
            cursor.setPosition(position)
            cursor.insertText(marker)
    cursor.setPosition(start + len(marker))
    cursor.setPosition(end + len(marker), QTextCursor.MoveMode.KeepAnchor)


def slash_query(cursor: QTextCursor) -> str | None:
    """What follows a `/` that begins the line or the list item, up to the cursor."""
    block = cursor.block()
    if is_code(block) or cursor.hasSelection() or cursor.positionInBlock() > 80:
        return None
    item = item_in(block)
    typed = block.text()[item.end() if item else 0 : cursor.positionInBlock()]
    return typed[1:] if typed.startswith("/") else None


def start_block(cursor: QTextCursor, markdown: str) -> None:
    """Puts a block's marker in place of the `/` command before the cursor."""
    with _one_step(cursor):
        cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(markdown + ("\n" if markdown in (CODE_BLOCK, DIVIDER) else ""))
        if markdown == CODE_BLOCK:
            inside = cursor.position()
            cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock)
            cursor.insertText("\n" + CODE_BLOCK)
            cursor.setPosition(inside)
