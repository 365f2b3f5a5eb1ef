"""The interface to a computer that runs agents. `local.py` implements it for this computer."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from agentcal_desktop.domain.records import Project
from agentcal_desktop.runner.folder import RunFolder
from agentcal_desktop.runner.protocol import Spec
from agentcal_desktop.services.git.checkouts.adding import Addition
from agentcal_desktop.services.git.checkouts.committing import Committed, Request
from agentcal_desktop.services.git.checkouts.snapshots import Snapshot
from agentcal_desktop.services.git.checkouts.worktree import Worktree
from agentcal_desktop.services.git.command import Git, GitSandbox
from agentcal_desktop.services.git.worktrees import Cut, Merged, Parent


class RunHandle(Protocol):
    """One run on its machine. Every method is safe to repeat."""

    # A folder on the engine's own computer, in which the machine keeps the run's log, state and result current.
    folder: RunFolder

    async def launch(self, spec: Spec, environment: Mapping[str, str]) -> None:
        """Starts the runner, which goes on when the app quits. Raises a `Refusal` if it cannot be started."""

    def is_alive(self) -> bool:
        """Whether the run was alive when last seen. A run that is out of reach counts as alive."""

    def following(self, changed: asyncio.Event) -> AbstractContextManager[None]:
        """Sets the event when the run may have changed. That is only a hint, so the caller also polls."""

    def signal(self, command: dict[str, Any]) -> None:
        """Tells the runner to stop, to steer its agent or to answer it. `runner/protocol.py` has the forms."""

    async def kill(self, known: Sequence[Sequence[float]] = ()) -> bool:
        """Ends every process of the run, and gives true if there were any.

        `known` is from the last state that was read, in case the run's files have gone since.
        """


class TaskFolders(Protocol):
    """The git work in the tasks' folders. `Worktrees` documents each call."""

    async def cut(
        self, tree: Worktree, base: str, parents: Sequence[Parent], resolves_conflicts: bool
    ) -> Cut: ...

    async def check_out(self, tree: Worktree, start: str) -> bool: ...

    async def check_out_to_read(self, tree: Worktree, commit: str) -> None: ...

    async def reconnect(self, tree: Worktree) -> bool: ...

    async def furnish(self, tree: Worktree) -> tuple[list[str], list[str]]: ...

    async def record_setup(self, tree: Worktree, began: float) -> None: ...

    async def unlock(self, tree: Worktree) -> None: ...

    async def lend(self, tree: Worktree, for_setup: bool = False) -> None: ...

    async def take_back(self, tree: Worktree) -> None: ...

    async def publish(self, tree: Worktree) -> None: ...

    async def commit(self, tree: Worktree, request: Request) -> Committed: ...

    async def merge_commit(
        self, tree: Worktree, commit: str, saving: Request, rebase: bool, foreign: Collection[str]
    ) -> Merged | None: ...

    async def commit_files(self, tree: Worktree, asked: Addition) -> str: ...

    async def move_branch(self, tree: Worktree, commit: str) -> None: ...

    async def snapshot(self, tree: Worktree, ref: str) -> Snapshot: ...

    async def restore(self, tree: Worktree, present: Snapshot, target: Snapshot) -> None: ...

    async def left_behind(self, tree: Worktree, discarding: bool = False) -> dict[str, str] | None: ...

    async def remove_folder(self, tree: Worktree) -> None: ...

    async def remove_branch(self, tree: Worktree, *keepers: str) -> None: ...

    async def inside(self, tree: Worktree) -> Git: ...

    async def looking_into(self, tree: Worktree) -> GitSandbox | None: ...

    def repository(self, tree: Worktree) -> Git: ...

    def lock(self, project: Project) -> asyncio.Lock: ...


class Machine(Protocol):
    @property
    def folders(self) -> TaskFolders: ...

    @property
    def followed_runs(self) -> int: ...

    def run(self, run_id: str, folder: RunFolder) -> RunHandle:
        """Gives the handle of a run that is yet to be launched, or that an earlier start of the app left."""

    async def end_git_commands(self, task_ids: Sequence[str]) -> None:
        """Ends the git commands that a crash left running. A half-made worktree would break any task's git."""
