"""What differs between Linux, macOS and Windows."""

import os
import subprocess
import sys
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


def module_argv(module: str) -> list[str]:
    """Runs one of AgentCal's own modules. `-P` keeps files in the working folder from standing in for it."""
    return [sys.executable, *_ignoring_python_variables(), "-P", "-m", module]


def _ignoring_python_variables() -> list[str]:
    """A login profile's PYTHONPATH is for the agents, unless AgentCal itself was started with one."""
    needs_them = not sys.flags.ignore_environment and os.environ.keys() & {
        "PYTHONPATH",
        "PYTHONHOME",
        "PYTHONUSERBASE",
    }
    return [] if needs_them or getattr(sys, "frozen", False) else ["-E"]


def runner_argv(folder: Path) -> list[str]:
    return [*module_argv("agentcal_desktop.runner"), str(folder)]


def shell_argv(command: str) -> list[str]:
    """For commands that the user wrote as shell commands, and for nothing else."""
    return ["cmd", "/d", "/c", command] if sys.platform == "win32" else ["/bin/sh", "-c", command]


def command_argv(command: str | list[str] | None) -> list[str]:
    """For a project's commands, which are shell commands or lists of arguments."""
    return command if isinstance(command, list) else shell_argv(command or "")


def try_lock(file: IO[bytes], *, shared: bool = False) -> bool:
    """The lock goes when the file is closed, or its process dies."""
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
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
