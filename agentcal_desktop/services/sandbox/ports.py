"""Reserves a block of ports for each worktree and clean checkout, until its folder is removed."""

import socket
import zlib
from contextlib import suppress
from itertools import chain
from pathlib import Path

from agentcal_desktop.domain.errors import Conflict

VARIABLE = "AGENTCAL_PORT"
BLOCK = 10
_FIRST_PORTS = range(20_000, 32_000, BLOCK)  # below the systems' ephemeral ports


def reserve(register: Path, owner: Path) -> int:
    """Reserves a block for `owner`, and gives its first port. Safe for several processes at once."""
    own = owner / "port"
    with suppress(FileNotFoundError, ValueError):
        return int(own.read_text())
    for folder in (register, owner):
        folder.mkdir(parents=True, exist_ok=True)
    start = zlib.crc32(bytes(register)) % len(_FIRST_PORTS)  # so that two homes seldom collide
    for first in chain(_FIRST_PORTS[start:], _FIRST_PORTS[:start]):
        if _claim(register / str(first), owner) and all(map(_is_free, range(first, first + BLOCK))):
            own.write_text(str(first))
            return first
    raise Conflict("No block of ports is free. Archive finished tasks, so that their worktrees go.")


def _claim(entry: Path, owner: Path) -> bool:
    with suppress(FileNotFoundError):
        if (holder := entry.read_text("utf-8")) and not Path(holder).is_dir():
            entry.unlink()
    with suppress(FileExistsError), entry.open("x", encoding="utf-8") as file:
        file.write(str(owner))
        return True
    return False


def _is_free(port: int) -> bool:
    with suppress(OSError), socket.socket() as trial:
        trial.bind(("127.0.0.1", port))
        return True
    return False
