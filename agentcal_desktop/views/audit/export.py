"""Saving the audit as a file on the window's computer."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path

from PySide6.QtCore import QCoreApplication

from agentcal_desktop.domain.errors import Conflict


async def write_lines(chunks: AsyncIterator[bytes], path: Path) -> int:
    """Gives the number of lines. The file appears only when it is whole."""
    count = 0
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
            with (draft := Path(scratch, path.name)).open("wb") as file:
                async for chunk in chunks:
                    await asyncio.to_thread(file.write, chunk)
                    count += chunk.count(b"\n")
            draft.replace(path)
    except OSError as error:
        words = QCoreApplication.translate("Audit", "{path} could not be written: {reason}.")
        raise Conflict(words.format(path=path, reason=error.strerror)) from None
    return count
