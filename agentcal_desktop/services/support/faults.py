"""Tells the faults of the computer, which pass, from those of AgentCal. Light to import."""

import errno
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.text import Text
from agentcal_desktop.home import Home

_LEAST_ROOM, _AMPLE_ROOM = 1 << 20, 1 << 30
_WORDS_OF_NO_ROOM = (os.strerror(errno.ENOSPC), "unable to write file")  # git may give no reason
_FULL = (errno.ENOSPC, errno.EDQUOT)
_SHORTAGES = (*_FULL, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN, errno.EIO, errno.EROFS)


def root_of(error: BaseException) -> BaseException:
    """SQLAlchemy wraps SQLite's errors, and adds the statement and its values to their words."""
    return getattr(error, "orig", None) or error


def advice(error: BaseException) -> str | None:
    """For a fault that the person can cure: a clause that says what it is, and how."""
    root = root_of(error)
    code = getattr(root, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_FULL or getattr(root, "errno", None) in _FULL:
        return Text("the disk is full. Free some space, and work goes on")
    if code == sqlite3.SQLITE_IOERR:
        return Text("the database cannot be read or written. See whether the disk is full, or failing")
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return Text('the database is damaged. Quit AgentCal, and run "agentcal restore"')
    return None


def is_outside_fault(error: BaseException) -> bool:
    """No task is to blame for it, so none may fail of it."""
    root = root_of(error)
    is_shortage = getattr(root, "errno", None) in _SHORTAGES
    return is_shortage or isinstance(root, sqlite3.OperationalError) or advice(root) is not None


def require_room(folder: Path, complaint: str = "") -> None:
    """For another program's failure. It may have removed what it wrote, so its words count too."""
    needed = _AMPLE_ROOM if any(words in complaint for words in _WORDS_OF_NO_ROOM) else _LEAST_ROOM
    if shutil.disk_usage(folder).free < needed:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@contextmanager
def explaining_faults(home: Home) -> Iterator[None]:
    """Around an engine's whole life: a fault that keeps it from starting becomes a refusal."""
    try:
        yield
    except Exception as error:
        if not is_outside_fault(error):
            raise
        raise Conflict(
            "{root} cannot be used: {advice}.", root=home.root, advice=advice(error) or root_of(error)
        ) from error
