"""This computer, as a machine."""

import asyncio
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

from agentcal_desktop.runner.folder import RunFolder
from agentcal_desktop.runner.host import DETACHED, runner_argv
from agentcal_desktop.runner.processes import end_processes, end_run
from agentcal_desktop.runner.protocol import Spec
from agentcal_desktop.services.git.worktrees import Worktrees, git_marker
from agentcal_desktop.services.sandbox.service import Sandboxes
from agentcal_desktop.services.sandbox.worktree import WorktreeSandbox
from agentcal_desktop.services.support.programs import watch_exit
from agentcal_desktop.services.support.watching import Watcher


class LocalMachine:
    def __init__(self, sandboxes: Sandboxes, environment: dict[str, str]) -> None:
        self.folders = Worktrees(
            environment, lambda tree, record: WorktreeSandbox(sandboxes, tree, record, environment)
        )
        self._watcher = Watcher(step_ms=10)

    @property
    def followed_runs(self) -> int:
        return len(self._watcher)

    def run(self, run_id: str, folder: RunFolder) -> "LocalRun":
        return LocalRun(run_id, folder, self._watcher)

    async def end_git_commands(self, task_ids: Sequence[str]) -> None:
        await asyncio.gather(*(asyncio.to_thread(end_processes, git_marker(task_id)) for task_id in task_ids))


class LocalRun:
    def __init__(self, run_id: str, folder: RunFolder, watcher: Watcher) -> None:
        self.folder = folder
        self._run_id, self._watcher = run_id, watcher
        self._exited: asyncio.Future[int] | None = None

    async def launch(self, spec: Spec, environment: Mapping[str, str]) -> None:
        path = self.folder.path
        self.folder.write_spec(spec)
        with (path / "runner.log").open("ab") as complaints:
            process = subprocess.Popen(
                runner_argv(path),
                cwd=path,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=complaints,
                **DETACHED,
            )
        self._exited = watch_exit(process)

    def is_alive(self) -> bool:
        """Whether the runner lives. A runner that was just launched has not taken the folder's lock yet."""
        return bool(self._exited and not self._exited.done()) or self.folder.is_alive()

    def following(self, changed: asyncio.Event) -> AbstractContextManager[None]:
        if self._exited:
            self._exited.add_done_callback(lambda _: changed.set())
        return self._watcher.watching(self.folder.path, changed)

    def signal(self, command: dict[str, Any]) -> None:
        self.folder.send(command)

    async def kill(self, known: Sequence[Sequence[float]] = ()) -> bool:
        return await asyncio.to_thread(end_run, self.folder, self._run_id, known)
