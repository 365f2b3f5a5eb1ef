"""The sandbox of the git commands and hooks that AgentCal runs in a task's worktree."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from agentcal_desktop.runner.sandbox.policy import Access, Policy
from agentcal_desktop.services.git.checkouts import untrusted
from agentcal_desktop.services.git.checkouts.worktree import Worktree
from agentcal_desktop.services.sandbox.places import Place, ProjectPolicy
from agentcal_desktop.services.sandbox.service import Sandboxes


def place_of(tree: Worktree) -> Place:
    return Place(tree.path, tree.notes, tree.private_git if tree.is_private else None)


class WorktreeSandbox:
    """A worktree's sandbox for one operation. The policy is built when a command first needs it."""

    def __init__(
        self, sandboxes: Sandboxes, tree: Worktree, record: Path, environment: dict[str, str]
    ) -> None:
        """`record` is the worktree's folder in the user's repository."""
        self.folder = tree.path
        self._sandboxes, self._tree, self._record, self._environment = sandboxes, tree, record, environment
        self._project: ProjectPolicy | None = None

    async def for_git(self, is_own: bool, writes_repository: bool) -> Policy | None:
        tree = self._tree
        if not self._sandboxes.confines(tree.project):
            return None
        self._project = self._project or await self._sandboxes.policy(
            tree.project, tree.task_id, for_git=True
        )
        policy = self._with_record(self._project.for_git(place_of(tree), self._environment))
        shared = self._record.parents[1]
        if is_own:  # the filter of Git LFS stores what it reads
            policy = policy.allowing(Access.WRITE, *_made(shared / "lfs") if _uses_lfs(tree, shared) else ())
        if not writes_repository or tree.is_private:
            return policy
        # Git may never write the user's settings, hooks or branches. To delete any ref, it locks the packed
        # refs.
        branches = f"refs/heads/{tree.branch.partition('/')[0]}"
        refs = (
            ["reftable"]
            if (shared / "reftable").is_dir()
            else [branches, f"logs/{branches}"] * bool(tree.branch)
        )
        policy = policy.allowing(Access.WRITE, *_made(*(shared / name for name in ("objects", *refs))))
        return replace(policy, lockable=[str(shared)])

    async def for_hook(self) -> Policy | None:
        project = self._tree.project
        self._sandboxes.require_consent(project)
        if not self._sandboxes.confines(project):
            return None
        self._sandboxes.lend_cache(project)
        policy = await self._sandboxes.policy(project, self._tree.task_id)
        return self._with_record(policy.for_commands(place_of(self._tree), self._environment))

    def _with_record(self, policy: Policy) -> Policy:
        """Lets git write the worktree's HEAD and index, but not the files that choose whose settings apply."""
        if self._tree.is_private:
            return policy
        if not (own_settings := self._record / "config.worktree").exists():
            own_settings.touch()
        policy = policy.allowing(
            Access.WRITE, self._record, self._tree.private_git
        )  # `private_git` may hold submodules
        return policy.allowing(Access.READ, own_settings, self._record / "commondir", self._record / "gitdir")


def _uses_lfs(tree: Worktree, shared: Path) -> bool:
    with suppress(OSError), untrusted.open_file(tree.path / ".gitattributes") as attributes:
        if b"filter=lfs" in attributes.read(1 << 20):
            return True
    return (shared / "lfs").is_dir()


def _made(*folders: Path) -> tuple[Path, ...]:
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    return folders
