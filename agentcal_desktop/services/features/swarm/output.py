"""Copies what swarms' agents print into their tasks' logs, from the log file or else the tmux pane."""

import asyncio
import json
import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from agentcal_desktop.domain.logs import Kind
from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.states import Status
from agentcal_desktop.runner.files import write_atomic
from agentcal_desktop.runner.text import clip, plain
from agentcal_desktop.services.core import Core
from agentcal_desktop.services.features.swarm import tmux
from agentcal_desktop.store.tables import utc_now

EVERY = timedelta(seconds=1)
MOST_AT_ONCE, MOST_IN_ALL = 1 << 18, 1 << 24  # bytes
_MOST_ENDED = 100  # of a long history, only the logs of the first tasks are copied
_MOST_LOOKED_AT = 200  # tasks in one round
# Programs that draw a screen move the cursor where others print a space or a line break.
_RIGHT, _JUMP = re.compile(r"\x1b\[[0-9]*[CG]"), re.compile(r"\x1b\[[0-9;]*[ABEFHf]")


@dataclass
class _Place:
    """How far a task's output has been copied."""

    path: str = ""
    offset: int = 0
    pane: list[str] = field(default_factory=list)
    copied: int = 0


class Output:
    def __init__(self, core: Core) -> None:
        self._core = core
        self.wake = asyncio.Event()
        self._running: dict[str, Task] = {}
        self._ended: dict[str, Task] = {}  # to be copied one last time
        self._last_seen: dict[str, object] = {}

    def take(self, task: Task) -> None:
        idle = not self._running
        if task.status is Status.RUNNING:
            self._running[task.id] = task
        elif self._running.pop(task.id, None) or (
            task.status is not Status.QUEUED and len(self._ended) < _MOST_ENDED
        ):
            self._ended[task.id] = task
        if idle:
            self.wake.set()

    def drop(self, task_id: str) -> None:
        self._running.pop(task_id, None)
        self._ended.pop(task_id, None)

    async def copy(self) -> datetime | None:
        turn = list(self._running.values())[:_MOST_LOOKED_AT]
        for task in turn:
            self._running[task.id] = self._running.pop(task.id)  # to the back of the line
        tasks = [*turn, *self._ended.values()]
        if not tasks:
            return None
        files = await asyncio.to_thread(self._log_files, tasks)
        in_panes = any(task.tmux_session and task.id not in files for task in tasks)
        alive = await tmux.sessions(self._core.environment) if in_panes else set()
        for task in tasks:
            if task.id in files or task.tmux_session in alive:
                await self._copy_one(task, files.get(task.id))
            if self._ended.get(task.id) is task:
                del self._ended[task.id]
                self._last_seen.pop(task.id, None)
        return utc_now() + EVERY

    def _log_files(self, tasks: list[Task]) -> dict[str, Path]:
        projects = {project.id: project for project in self._core.projects.all()}
        files = {}
        for task in tasks:
            if (project := projects.get(task.project_id or "")) and project.swarm_dir:
                swarm = Path(project.swarm_dir)
                with suppress(OSError, RuntimeError, StopIteration):
                    given = [Path(task.log_path).expanduser()] if task.log_path else []
                    places = [folder / path for path in given for folder in (Path(project.path), swarm)]
                    places.append(swarm / "logs" / f"{task.external_id}.log")
                    file = next(place for place in places if place.is_file()).resolve()
                    if not file.is_relative_to(self._core.home.root):  # task logs need no token to read
                        files[task.id] = file
        return files

    async def _copy_one(self, task: Task, file: Path | None) -> None:
        marker = self._core.home.task_folder(task.id) / "swarm-output.json"
        place = _Place()
        with suppress(OSError, ValueError, TypeError):
            place = _Place(**json.loads(marker.read_bytes()))
        if place.copied > MOST_IN_ALL:
            return
        before = asdict(place)
        if file:
            lines = await asyncio.to_thread(self._from_file, task, file, place)
        else:
            lines = self._from_pane(
                task, await tmux.pane(task.tmux_session or "", self._core.environment), place
            )
        if asdict(place) == before or not (task.id in self._running or task.id in self._ended):
            return
        place.copied += sum(len(line) + 50 for line in lines)
        if place.copied > MOST_IN_ALL:
            lines.append(f"(The log is too long to copy more of it. See {file or 'the tmux session'}.)")
        logs = self._core.logs
        folder = logs.folder(task.id, max((run.number for run in self._core.tasks.runs(task.id)), default=0))
        events = [{"kind": Kind.OUTPUT, "text": line} for line in lines]
        logs.begin_following(task.id)
        try:
            await asyncio.to_thread(folder.append_events, events)
            write_atomic(marker, json.dumps(asdict(place)), durable=False)
            logs.announce_growth(task.id)
        finally:
            logs.end_following(task.id)

    def _is_at_rest(self, task: Task, state: object) -> bool:
        """Whether the output has stopped changing, so that an unfinished last line can be copied."""
        same, self._last_seen[task.id] = self._last_seen.get(task.id) == state, state
        return same or task.status is not Status.RUNNING

    def _from_file(self, task: Task, path: Path, place: _Place) -> list[str]:
        try:
            with path.open("rb") as file:
                size = file.seek(0, os.SEEK_END)
                if place.path != str(path) or size < place.offset:
                    place.path, place.offset = str(path), 0
                start = max(place.offset, size - MOST_AT_ONCE)
                file.seek(start)
                chunk = file.read(size - start)
        except OSError:
            return []
        if not self._is_at_rest(task, size):
            chunk = chunk[: chunk.rfind(b"\n") + 1] if start == place.offset else chunk
        skipped, place.offset = start - place.offset, start + len(chunk)
        if skipped:
            chunk = chunk.partition(b"\n")[2] or chunk  # drop the partial first line
        text = _JUMP.sub("\n", _RIGHT.sub(" ", chunk.decode(errors="replace")))
        lines = [clip(line) for raw in text.split("\n") if (line := plain(raw).rstrip())]
        return [f"({skipped:,} bytes are left out here. See {path}.)", *lines] if skipped else lines

    def _from_pane(self, task: Task, lines: list[str], place: _Place) -> list[str]:
        if not self._is_at_rest(task, lines):
            lines = lines[:-1]
        if not lines:
            return []
        before, place.pane = place.pane, lines
        return [clip(line) for line in new_lines(before, lines)]


def new_lines(before: list[str], now: list[str]) -> list[str]:
    """Gives the lines that a pane has gained, whether it has scrolled or been redrawn."""
    for scrolled, line in enumerate(before):
        if line == now[0] and before[scrolled:] == now[: len(before) - scrolled]:
            return now[len(before) - scrolled :]
    known = set(before)
    return [line for line in now if line not in known]
