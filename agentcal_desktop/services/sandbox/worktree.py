"""The sandbox of the git commands and hooks that AgentCal runs in a task's worktree."""

from pathlib import Path

from agentcal_desktop.runner.sandbox.policy import Access, Policy
from agentcal_desktop.services.checkouts.worktree import Worktree
from agentcal_desktop.services.sandbox.places import Place, ProjectPolicy
from agentcal_desktop.services.sandbox.service import Sandboxes


def place_of(tree: Worktree) -> Place:
    return Place(tree.path, tree.notes, tree.private_git if tree.is_private else None)


class WorktreeSandbox:
    """For one piece of work. Its policy is written when a command first needs it."""

    def __init__(
        self, sandboxes: Sandboxes, tree: Worktree, record: Path, environment: dict[str, str]
    ) -> None:
        """`record` is the worktree's folder in the user's repository."""
        self.folder = tree.path
        self._sandboxes, self._tree, self._record, self._environment = sandboxes, tree, record, environment
        self._project: ProjectPolicy | None = None

    async def for_git(self, writes_repository: bool) -> Policy | None:
        if (project := await self._policy()) is None:
            return None
        return project.for_git(place_of(self._tree), self._environment, self._writable(writes_repository))

    async def for_hook(self) -> Policy | None:
        self._sandboxes.require_consent(self._tree.project)
        if (project := await self._policy()) is None:
            return None
        self._sandboxes.lend_cache(self._tree.project)
        policy = project.for_commands(place_of(self._tree), self._environment)
        return policy.allowing(Access.WRITE, *self._writable(False))

    async def _policy(self) -> ProjectPolicy | None:
        if self._project is None and self._sandboxes.confines(self._tree.project):
            self._project = await self._sandboxes.policy(self._tree.project, self._tree.task_id)
        return self._project

    def _writable(self, writes_repository: bool) -> list[Path]:
        """Of the user's repository: never its settings, its hooks or the user's own branches."""
        if self._tree.is_private:
            return []
        shared, branches = self._record.parents[1], f"refs/heads/{self._tree.branch.partition('/')[0]}"
        names = ["objects", *([branches, f"logs/{branches}"] if self._tree.branch else [])]
        folders = [shared / name for name in names if writes_repository]
        if writes_repository and (shared / "reftable").is_dir():  # all refs are in one place
            folders = [shared / "objects", shared / "reftable"]
        for folder in folders:
            folder.mkdir(parents=True, exist_ok=True)
        return [self._record, *folders, self._tree.private_git]  # the last may hold submodules
