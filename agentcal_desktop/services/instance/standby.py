"""A small process beside the window, which becomes a headless engine if the window dies.

The standby reads a pipe that only the window can write to. A window that quits sends a goodbye. When a window is
killed or crashes, the system closes the pipe with nothing sent. The headless engine has no standby of its own,
so an engine that fails is not started again.
"""

import logging
import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from agentcal_desktop.home import Home
from agentcal_desktop.runner.host import DETACHED, module_argv
from agentcal_desktop.services.instance.crashes import Crash, forget_crash, record_crash

log = logging.getLogger(__name__)

_GOODBYE = b"."
_SECONDS_TO_EXIT = 2
_SECONDS_FOR_DISPLAY_TO_CLOSE = 1


class Standby:
    """The window's end of the pipe. Like the home's lock, the pipe is not inherited by other children."""

    def __init__(self, home: Home, port: int | None) -> None:
        self._argv = [*module_argv(__name__), str(home.root), *([] if port is None else [str(port)])]
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        nowhere = subprocess.DEVNULL
        try:
            self._process = subprocess.Popen(
                self._argv, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere, **DETACHED
            )
        except OSError as error:
            log.warning("The standby did not start, so the queue would stop if the window crashed: %s", error)

    def dismiss(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(subprocess.TimeoutExpired):  # the goodbye stays in the pipe for a slow standby
                process.communicate(_GOODBYE, _SECONDS_TO_EXIT)


def _stand_by(home: Home, port: int | None) -> None:
    displays = _display_sockets()
    if sys.stdin.buffer.read(len(_GOODBYE)):
        return
    crash = Crash(datetime.now(UTC))
    if not home.database.exists():  # the home was deleted, or never had a queue
        return
    record_crash(home, crash)
    if displays:
        # A logout may just close the display, and Qt then ends the window with no chance to say goodbye.
        time.sleep(_SECONDS_FOR_DISPLAY_TO_CLOSE)
        if not displays & _display_sockets():
            forget_crash(home)
            return
    with suppress(OSError), home.crash_file.open("a", encoding="utf-8") as file:
        when = crash.at.astimezone().isoformat(" ", "seconds")
        print(f"{when} The window died. If no traceback precedes this line, it was killed.", file=file)
    # Running agents were told the window's address, which may be on a port that the system picked.
    _become_engine(home, home.api_port() or port)


def _display_sockets() -> set[tuple[Path, int]]:
    """The sockets of Wayland and X11, each with its time of creation, as the next login may use the same path."""
    paths, sockets = [], set()
    if wayland := os.environ.get("WAYLAND_DISPLAY"):
        paths.append(Path(os.environ.get("XDG_RUNTIME_DIR", ""), wayland))
    if x11 := re.match(r":(\d+)", os.environ.get("DISPLAY", "")):
        paths.append(Path(f"/tmp/.X11-unix/X{x11[1]}"))
    for path in paths:
        with suppress(OSError):
            sockets.add((path, path.stat().st_mtime_ns))
    return sockets


def _become_engine(home: Home, port: int | None) -> None:
    argv = [*module_argv("agentcal_desktop"), "--home", str(home.root), "serve", "--after-crash"]
    if port is not None:
        argv += ["--port", str(port)]
    if sys.platform == "win32":  # there, exec does not quote arguments
        subprocess.run(argv, check=False, **DETACHED)
    else:
        os.execv(argv[0], argv)


if __name__ == "__main__":
    _stand_by(Home(Path(sys.argv[1])), int(sys.argv[2]) if sys.argv[2:] else None)
