"""What differs between Linux, macOS and Windows."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

if sys.platform == "win32":
    import msvcrt

    DETACHED: dict[str, Any] = {
        "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    }
else:
    import fcntl

    DETACHED: dict[str, Any] = {"start_new_session": True}

_PR_SET_CHILD_SUBREAPER = 36
_CMD = ("cmd", "/d", "/s", "/c")


def module_argv(module: str) -> list[str]:
    """Gives the argv that runs a module of AgentCal. `-P` keeps the working folder from shadowing it."""
    return [sys.executable, *_ignoring_python_variables(), "-P", "-m", module]


def _ignoring_python_variables() -> list[str]:
    """Gives `-E` unless AgentCal was started with PYTHONPATH or the like: a login profile's is for agents."""
    needs_them = not sys.flags.ignore_environment and os.environ.keys() & {
        "PYTHONPATH",
        "PYTHONHOME",
        "PYTHONUSERBASE",
    }
    return [] if needs_them or getattr(sys, "frozen", False) else ["-E"]


def runner_argv(folder: Path) -> list[str]:
    return [*module_argv("agentcal_desktop.runner"), str(folder)]


def shell_argv(command: str, environment: Mapping[str, str]) -> list[str]:
    """Gives the argv that runs a shell command. Use this only for commands that the user wrote for a shell."""
    if sys.platform == "win32":
        return [*_CMD, command]
    shell = environment.get("SHELL", "")
    if Path(shell).name in ("bash", "zsh") and os.access(shell, os.X_OK):
        # Emulating sh, zsh splits words and leaves `.[dev]` alone, and still knows `source`.
        return [shell, *(("--emulate", "sh") if shell.endswith("zsh") else ()), "-c", command]
    bash = shell and shutil.which("bash", path=environment.get("PATH"))  # fish's syntax differs from sh's
    return [bash or "/bin/sh", "-c", command]


def command_argv(command: str | list[str] | None, environment: Mapping[str, str]) -> list[str]:
    """Gives the argv for a project's command, which is a shell command or a list of arguments."""
    return command if isinstance(command, list) else shell_argv(command or "", environment)


def command_line(argv: Sequence[str]) -> Sequence[str] | str:
    """Adapts argv for `subprocess`, whose escaping of quotes Windows' cmd does not understand."""
    return f'{" ".join(_CMD)} "{argv[-1]}"' if tuple(argv[:-1]) == _CMD else argv


def listening_ports(beside: int | None = None) -> set[int]:
    """Gives the TCP ports on which any program listens: on Linux, in the network of the process `beside`."""
    if sys.platform == "linux":
        tables = "".join(table.read_text() for table in Path(f"/proc/{beside or 'self'}/net").glob("tcp*"))
        return {int(port, 16) for port in re.findall(r":([0-9A-F]{4}) 0+:0000 0A", tables)}
    listed = subprocess.run(
        ["/usr/sbin/netstat", "-an", "-p", "tcp"], capture_output=True, check=False
    ).stdout
    return set(map(int, re.findall(rb"\.(\d+) +\*\.\* +LISTEN", listed)))


def try_lock(file: IO[bytes], *, shared: bool = False) -> bool:
    """Tries to lock a file without waiting. The lock goes when the file is closed or its process dies."""
    try:
        if sys.platform == "win32":
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def adopt_orphans() -> None:
    """Keeps a grandchild that detaches itself among this process's descendants, where the system can."""
    if sys.platform == "linux":
        import ctypes  # every command imports this module, and few need ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
