"""One engine per home."""

import json
import logging
import os
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from typing import IO, Literal

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.home import Home
from agentcal_desktop.runner.files import write_atomic
from agentcal_desktop.runner.host import try_lock

Kind = Literal["window", "headless"]


class AlreadyRunning(Conflict):
    def __init__(self, home: Home, kind: Kind, pid: int | None) -> None:
        what = "An AgentCal window" if kind == "window" else "A headless AgentCal engine"
        super().__init__(f"{what} is already running on {home.root}" + (f" (process {pid})." if pid else "."))
        self.kind, self.pid = kind, pid


class Instance:
    def __init__(self, home: Home, kind: Kind) -> None:
        self._home = home
        self._kind = kind
        self._lock: IO[bytes] | None = None
        self._owner_file = home.lock_file.with_suffix(".json")
        self._log: logging.Handler | None = None

    def acquire(self) -> None:
        """Does nothing if this instance holds the home already."""
        if self._log:
            return
        try:
            self._home.create()
            self._lock = self._home.lock_file.open("ab")
            if not try_lock(self._lock):
                self.release()
                raise self._already_running()
            write_atomic(self._owner_file, json.dumps({"kind": self._kind, "pid": os.getpid()}))
        except OSError as error:
            self.release()
            raise Conflict(f"The home folder {self._home.root} cannot be used: {error.strerror}.") from None
        self._home.api_file.unlink(missing_ok=True)  # left by a crash
        self._log = RotatingFileHandler(
            self._home.log_file, maxBytes=1 << 20, backupCount=3, encoding="utf-8"
        )
        self._log.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
        logging.getLogger().addHandler(self._log)

    def release(self) -> None:
        if self._log:
            logging.getLogger().removeHandler(self._log)
            with suppress(OSError):  # the disk is full
                self._log.close()
            self._log = None
            self._owner_file.unlink(missing_ok=True)
        if self._lock:
            self._lock.close()

    def _already_running(self) -> AlreadyRunning:
        owner = {}
        with suppress(OSError, ValueError):
            owner = json.loads(self._owner_file.read_bytes())
        return AlreadyRunning(self._home, owner.get("kind", "window"), owner.get("pid"))
