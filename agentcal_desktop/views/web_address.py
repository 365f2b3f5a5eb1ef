"""Which addresses the window will open in a browser."""

from PySide6.QtCore import QUrl


def web_address(text: str | None) -> QUrl | None:
    """Anything else could start a program or open a local file."""
    url = QUrl(text or "")
    return url if url.scheme() in ("http", "https") and url.host() else None
