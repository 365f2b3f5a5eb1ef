"""Calls a swarm's script. The script writes to a file and outlives the app, so a restart can see its output."""

import asyncio
import json
import os
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.text import Text, joined
from agentcal_desktop.runner.host import DETACHED
from agentcal_desktop.runner.text import plain
from agentcal_desktop.services.support.programs import watch_exit

SECONDS = {"spawn": 300.0, "redirect": 30.0, "kill": 30.0, "status": 60.0, "cleanup": 300.0}
_KEPT_BYTES = 100_000
_SHOWN_CHARACTERS = 2000


class Script:
    def __init__(self, action: str, folder: Path) -> None:
        self._action = action
        self._output = folder / f"{action}.out"
        self._process = folder / f"{action}.process"

    async def call(self, argv: list[str], cwd: str, env: Mapping[str, str]) -> str:
        """Runs the script, and gives its output. On failure, raises a `Conflict` with the end of the output."""
        name, seconds = Path(argv[0]).name, SECONDS[self._action]
        self._output.parent.mkdir(parents=True, exist_ok=True)
        with self._output.open("wb") as out:
            try:
                process = subprocess.Popen(
                    argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=out, **DETACHED
                )
            except OSError as error:
                raise Conflict(
                    "{name} could not be started: {strerror} ({filename}).",
                    name=name,
                    strerror=error.strerror,
                    filename=error.filename,
                ) from None
        with suppress(psutil.Error, OSError):
            self._process.write_text(json.dumps([process.pid, psutil.Process(process.pid).create_time()]))
        exited = watch_exit(process)
        if not (await asyncio.wait([exited], timeout=seconds))[0]:
            await asyncio.to_thread(self._end)
            failure = Text("{name} did not finish within {seconds:g} seconds.", name=name, seconds=seconds)
        elif exited.result():
            failure = Text("{name} failed with exit code {code}.", name=name, code=exited.result())
        else:
            return self.output()
        raise Conflict(joined("\n", [failure, self.output()[-_SHOWN_CHARACTERS:]]).strip())

    async def outlast(self) -> None:
        """Waits for a call that an earlier start of the app made."""
        while process := self._live_process():
            if time.time() > process.create_time() + SECONDS[self._action]:
                return await asyncio.to_thread(self._end)
            await asyncio.sleep(0.1)
        return None

    def output(self) -> str:
        with suppress(FileNotFoundError), self._output.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _KEPT_BYTES))
            return "\n".join(map(plain, file.read(_KEPT_BYTES).decode(errors="replace").split("\n"))).strip()
        return ""

    def _live_process(self) -> psutil.Process | None:
        with suppress(psutil.Error, OSError, ValueError):
            pid, born = json.loads(self._process.read_text())
            process = psutil.Process(pid)
            if abs(process.create_time() - born) < 1 and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None

    def _end(self) -> None:
        """Kills the script and its descendants. A tmux server that it started has detached, and stays."""
        with suppress(psutil.Error):
            if script := self._live_process():
                for process in (script, *script.children(recursive=True)):
                    with suppress(psutil.Error):
                        process.kill()
