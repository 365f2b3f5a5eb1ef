"""A question to the person, through the run's folder. Drivers and the run's MCP server both ask this way."""

from contextlib import suppress
from typing import BinaryIO
from uuid import uuid4

from agentcal_desktop.runner.folder import RunFolder
from agentcal_desktop.runner.host import try_lock

MOST_QUESTIONS = 50
WITHDRAWN = "The question was withdrawn."
LOOK_EVERY = 0.1
_MARKER = "question-"


class Question:
    """One open question. The asker logs the request, and its end, under `id`."""

    def __init__(self, folder: RunFolder) -> None:
        self.id = uuid4().hex
        self._folder = folder
        self._marker = folder.path / f"{_MARKER}{self.id}"
        self._lock: BinaryIO | None = None
        self._commands_read = 0

    def stop_clock(self) -> None:
        """Marks the agent as only waiting, so that the time counts toward no time limit."""
        if self._lock is None:
            self._lock = self._marker.open("ab")
            try_lock(self._lock)

    def start_clock(self) -> None:
        if self._lock:
            self._lock.close()
            self._lock = None
            self._marker.unlink(missing_ok=True)

    def answer(self) -> str | None:
        commands, self._commands_read = self._folder.read_commands(self._commands_read)
        for command in commands:
            if command["kind"] == "answer" and command["id"] == self.id:
                return "\n".join(filter(None, (command["answer"], command["comment"])))
        return None


def drop_abandoned(folder: RunFolder) -> list[str]:
    """Removes the questions whose asker died, and gives their ids.

    Other askers may still be alive: each sub-agent has its own MCP server.
    """
    dropped = []
    for marker in folder.path.glob(f"{_MARKER}*"):
        with suppress(FileNotFoundError):
            with marker.open("rb") as lock:
                is_abandoned = try_lock(lock)
            if is_abandoned:
                marker.unlink()
                dropped.append(marker.name.removeprefix(_MARKER))
    return dropped
