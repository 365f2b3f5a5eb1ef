"""Runs the user's pre-commit hook on all of an agent's work, whether or not the agent skipped the hook."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from agentcal_desktop.services.git.checkouts import untrusted
from agentcal_desktop.services.git.checkouts.private_git import copy_crypt_keys
from agentcal_desktop.services.git.checkouts.worktree import HookRefused, Unfinished
from agentcal_desktop.services.git.command import Git, listed

HOOK_REPAIRS = 2  # a formatter rewrites files and refuses, then accepts what it wrote
_MOST_TRIALS = 60


class PreCommit:
    """Runs the hook in trials. Each trial has its own HEAD and index, in which the given files are staged."""

    def __init__(
        self, git: Git, users_checkout: Path, index: Path, start: str, entries: Mapping[str, str]
    ) -> None:
        """`git` has the user's hooks. `entries` gives each file's mode and blob."""
        self._git, self._index, self._start, self._entries = git, index, start, entries
        self._users = git.within(None).at(users_checkout)
        self._trials = 0
        self.complaint = ""

    async def accepts(self, paths: Sequence[str]) -> bool:
        self._trials += 1
        if self._trials > _MOST_TRIALS:
            raise self._refusal()
        shared = await self._git.common_folder()
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "HEAD").write_text(f"{self._start}\n", "utf-8")
            (folder / "commondir").write_text(f"{shared}\n", "utf-8")
            copy_crypt_keys(await self._users.common_folder(), folder)
            places = {"GIT_DIR": folder, "GIT_WORK_TREE": self._git.folder}
            places["GIT_INDEX_FILE"] = untrusted.copy(self._index, folder / "index")
            trial = self._git.given({variable: str(path) for variable, path in places.items()})
            await trial("read-tree", "--reset", self._start)
            staged = listed(f"{self._entries[path]}\t{path}" for path in paths)
            await trial("update-index", "-z", "--index-info", stdin=staged)
            await trial.attempt("update-index", "-q", "--refresh")
            ran = await trial.run_hook("pre-commit")
        self.complaint = self.complaint or (ran.complaint if ran.code else "")
        return not ran.code

    async def refused_among(self, paths: Sequence[str]) -> list[str]:
        """Finds which of a refused set of files the hook objects to. Raises if it also refuses the rest."""
        if not await self.accepts([]):
            raise self._refusal()
        refused = await self._narrow(paths)
        if (rest := sorted(set(paths) - set(refused))) and not await self.accepts(rest):
            raise self._refusal()
        return refused

    async def _narrow(self, paths: Sequence[str]) -> list[str]:
        if len(paths) == 1:
            return list(paths)
        halves = (paths[: len(paths) // 2], paths[len(paths) // 2 :])
        return [path for half in halves if not await self.accepts(half) for path in await self._narrow(half)]

    def _refusal(self) -> Unfinished:
        return HookRefused(
            "The repository's pre-commit hook refuses this work. It says:\n{complaint}",
            complaint=self.complaint,
        )
