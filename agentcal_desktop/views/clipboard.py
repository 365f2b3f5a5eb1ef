"""Copying text, with a toast that says so."""

from PySide6.QtWidgets import QApplication

from agentcal_desktop.views.context import Context


def copy_text(context: Context, text: str) -> None:
    QApplication.clipboard().setText(text)
    context.toast(QApplication.translate("TaskPanel", "Copied"))
