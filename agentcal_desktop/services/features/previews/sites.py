"""The two places in which an app runs: a task's worktree, and a clean checkout of several tasks."""

import json
import time
from abc import ABC, abstractmethod
from contextlib import ExitStack, suppress
from pathlib import Path

from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.domain.records import Project
from agentcal_desktop.domain.states import Phase
from agentcal_desktop.runner.files import write_atomic
from agentcal_desktop.runner.sandbox.policy import Policy
from agentcal_desktop.services.checks.pool import CleanCheckout, claim
from agentcal_desktop.services.core import Core
from agentcal_desktop.services.execution.sandbox_policies import RunPolicies
from agentcal_desktop.services.features.previews.teardown import tear_down
from agentcal_desktop.services.git.checkouts import leftovers
from agentcal_desktop.services.git.checkouts.worktree import Worktree
from agentcal_desktop.services.sandbox.worktree import place_of
from agentcal_desktop.store.tables import TaskRow

_CLOCK_TICK = 0.02  # a file's time may lag the clock by this much


class Site(ABC):
    folder: Path
    environment: dict[str, str]

    def __init__(self, core: Core, project: Project) -> None:
        self._core, self.project = core, project

    @abstractmethod
    async def prepare(self) -> bool:
        """Readies the folder, and gives whether it has to be set up."""

    @abstractmethod
    async def begin_setup(self) -> Policy | None: ...

    @abstractmethod
    async def begin_run(self) -> Policy | None:
        """Called once the folder is set up."""

    @abstractmethod
    async def settle(self, ended: float | None = None) -> str | None:
        """Cleans up after the commands, even those of an earlier start of AgentCal. Gives a note to show."""

    def release(self) -> None:  # noqa: B027 - a worktree holds nothing
        """Lets go of what this process holds."""


class WorktreeSite(Site):
    def __init__(self, core: Core, task: TaskRow, tree: Worktree) -> None:
        super().__init__(core, tree.project)
        self._task, self._tree, self.folder = task, tree, tree.path
        self._note = tree.notes / "trying.json"  # says which command has yet to be settled

    async def prepare(self) -> bool:
        await self.settle()
        self._tree = tree = await self._core.workspaces.restore(self._task)
        self.environment = worktree_environment(self._core, tree)
        return self._task.phase is Phase.SETUP or not leftovers.was_set_up(tree)

    async def begin_setup(self) -> Policy | None:
        core = self._core
        self._tree.setup_is_owed.touch()
        self._begin(is_setup=True)
        policies = RunPolicies(core.sandboxes, core.workspaces, core.environment)
        return await policies.for_setup(self._task, self._tree)

    async def begin_run(self) -> Policy | None:
        await self.settle()
        self._tree.setup_is_owed.unlink(missing_ok=True)
        self._begin(is_setup=False)
        return await worktree_policy(self._core, self._tree)

    async def settle(self, ended: float | None = None) -> None:
        with suppress(Refusal):  # the worktree is damaged, and nothing will be committed from it
            await self.record(ended)
            if (note := self._read_note()) and note["is_setup"] and not note["was_private"]:
                await self._core.workspaces.folders.take_back(self._tree)
        self._note.unlink(missing_ok=True)

    async def record(self, ended: float | None = None) -> None:
        """Notes which files the command has written so far, so that they are not taken for the agent's work."""
        folders, tree = self._core.workspaces.folders, self._tree
        if (note := self._read_note()) and tree.is_whole:
            if note["is_setup"]:
                await folders.record_setup(tree, note["began"])
            else:
                await leftovers.record_run(
                    await folders.inside(tree), tree, note["began"], ended or time.time()
                )

    def _begin(self, *, is_setup: bool) -> None:
        note = {
            "began": time.time() - _CLOCK_TICK,
            "is_setup": is_setup,
            "was_private": self._tree.is_private,
        }
        write_atomic(self._note, json.dumps(note))

    def _read_note(self) -> dict[str, float]:
        with suppress(FileNotFoundError, ValueError):
            return dict(json.loads(self._note.read_bytes()))
        return {}


class CheckoutSite(Site):
    """A clean checkout of one commit. It has a pool of its own, so that it holds up no check."""

    def __init__(self, core: Core, project: Project, commit: str | None = None) -> None:
        super().__init__(core, project)
        self._commit = commit
        self._pool = core.home.checks / f"{project.id}-preview"
        self._note = self._pool / "in-use"  # holds the commit until the teardown has run
        self._held = ExitStack()
        self._checkout: CleanCheckout | None = None
        self._policy: Policy | None = None

    async def prepare(self) -> bool:
        checkout = await self._open(self._commit or "")
        await checkout.check_out(self._commit or "")
        return True

    async def begin_setup(self) -> Policy | None:
        write_atomic(self._note, self._commit or "")
        if self._checkout and self._policy is None:
            self._policy = self._checkout.policy()
        return self._policy

    async def begin_run(self) -> Policy | None:
        if self._checkout:
            await self._checkout.restore_settings()
            await self._checkout.set_up()
        return await self.begin_setup()

    async def settle(self, ended: float | None = None) -> str | None:
        if not self._note.exists():
            return None
        try:
            is_own = self._checkout is not None
            checkout = self._checkout or await self._open(self._note.read_text())

            async def policy() -> Policy | None:
                return self._policy or checkout.policy()

            problem = await tear_down(self.project, self.folder, self.environment, policy)
            if is_own:
                await checkout.restore_settings()
                await checkout.checked()
        except (Refusal, OSError) as error:
            problem = str(error)
        self._note.unlink(missing_ok=True)
        return problem

    def release(self) -> None:
        self._held.close()

    async def _open(self, commit: str) -> CleanCheckout:
        checks = self._core.checks
        job = await checks.job(await checks.recipe(self.project), commit, commit)
        place = self._held.enter_context(claim(self._pool))
        self._checkout = checkout = CleanCheckout(place, job, self._core.environment)
        self.folder, self.environment = checkout.folder, checkout.environment
        return checkout


def worktree_environment(core: Core, tree: Worktree) -> dict[str, str]:
    return core.environment | core.sandboxes.port_variable(tree.notes) | {"AGENTCAL_TASK_ID": tree.made_for}


async def worktree_policy(core: Core, tree: Worktree) -> Policy | None:
    core.sandboxes.require_consent(tree.project)
    if not core.sandboxes.confines(tree.project):
        return None
    core.sandboxes.lend_cache(tree.project)
    policy = await core.sandboxes.policy(tree.project, tree.task_id)
    return policy.for_commands(place_of(tree), core.environment)
