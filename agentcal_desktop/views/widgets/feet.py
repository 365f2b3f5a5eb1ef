"""Marks the parts of a page that a toast must not cover."""

from PySide6.QtWidgets import QWidget

_FOOT = "keeps_toasts_above"


def keep_toasts_above(foot: QWidget) -> None:
    """For a page's bar of actions, or a box to type in. Toasts keep off buttons without being told."""
    foot.setProperty(_FOOT, True)


def keeps_toasts_above(widget: QWidget) -> bool:
    return bool(widget.property(_FOOT))
