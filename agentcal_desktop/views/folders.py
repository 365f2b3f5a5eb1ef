"""Showing a file that an agent wrote in the file manager."""

from pathlib import Path

from PySide6.QtCore import QFileInfo


def folder_to_show(location: str) -> Path:
    """Opening the file itself could run it, and so could opening a folder that is an application."""
    folder = Path(location).parent.resolve()
    while QFileInfo(str(folder)).isBundle():
        folder = folder.parent
    return folder
