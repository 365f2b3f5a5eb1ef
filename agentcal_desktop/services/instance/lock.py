"""One engine per home."""

import json
import logging
import os
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from typing import IO

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.text import Text
from agentcal_desktop.home import Home
from agentcal_desktop.runner.files import write_atomic
from agentcal_desktop.runner.host import try_lock
from agentcal_desktop.services.instance.owner import Kind, read_owner


class AlreadyRunning(Conflict):
    def __init__(self, home: Home, kind: Kind, pid: int | None) -> None:
        what = Text("An AgentCal window") if kind == "window" else Text("A headless AgentCal engine")
        if pid:
            super().__init__(
                "{what} is already running on {root} (process {pid}).", what=what, root=home.root, pid=pid
            )
        else:
            super().__init__("{what} is already running on {root}.", what=what, root=home.root)
        self.kind, self.pid = kind, pid


class Instance:
    def __init__(self, home: Home, kind: Kind) -> None:
        self.home = home
        self._kind = kind
        self._lock: IO[bytes] | None = None
        self._log: logging.Handler | None = None

    def acquire(self) -> None:
        """Does nothing if this instance holds the home already."""
        if self._log:
            return
        try:
            self.home.create()
            self._lock = self.home.lock_file.open("ab")
            if not try_lock(self._lock):
                self.release()
                raise AlreadyRunning(self.home, *read_owner(self.home))
            write_atomic(self.home.owner_file, json.dumps({"kind": self._kind, "pid": os.getpid()}))
        except OSError as error:
            self.release()
            raise Conflict(
                "The home folder {root} cannot be used: {strerror}.",
                root=self.home.root,
                strerror=error.strerror,
            ) from None
        self.home.api_file.unlink(missing_ok=True)  # left by a crash
        self._log = RotatingFileHandler(self.home.log_file, maxBytes=1 << 20, backupCount=3, encoding="utf-8")
        self._log.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
        logging.getLogger().addHandler(self._log)

    def release(self) -> None:
        if self._log:
            logging.getLogger().removeHandler(self._log)
            with suppress(OSError):  # the disk is full
                self._log.close()
            self._log = None
            self.home.owner_file.unlink(missing_ok=True)
        if self._lock:
            self._lock.close()
