"""Which addresses the window will open in a browser."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices


def web_address(text: str | None) -> QUrl | None:
    """Anything else could start a program or open a local file."""
    url = QUrl(text or "")
    return url if url.scheme() in ("http", "https") and url.host() else None


def open_address(address: str | None) -> None:
    if url := web_address(address):
        QDesktopServices.openUrl(url)
