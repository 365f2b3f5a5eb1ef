"""git, as an asynchronous subprocess."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.services.programs import Finished, run_program

_UNATTENDED = (
    "core.fsmonitor=false",
    "commit.gpgSign=false",  # nobody is there to unlock a key
    "gc.auto=0",
    "maintenance.auto=false",
    "core.quotePath=false",
)
# Replacement commits that only AgentCal reads. See `Git.record_rewrite`.
_REWRITES = {"GIT_REPLACE_REF_BASE": "refs/agentcal/rewrites/"}
_IDENTITY = {"NAME": "AgentCal", "EMAIL": "agentcal@localhost"}


@dataclass(frozen=True)
class Git:
    folder: Path
    environment: dict[str, str]
    hooks: str | None = os.devnull  # a branch's own hooks are files that an agent wrote

    def at(self, folder: Path) -> "Git":
        return replace(self, folder=folder)

    def given(self, variables: dict[str, str]) -> "Git":
        return replace(self, environment=self.environment | variables)

    @property
    def knowing_rewrites(self) -> "Git":
        """To this git, a squash or a rebase descends from the commits that it was made of."""
        return self.given(_REWRITES)

    async def record_rewrite(self, new: str, old: str) -> None:
        """So that work on top of `old` merges cleanly with `new`. It also keeps `old` from being pruned."""
        if not await self.knowing_rewrites.contains(new, old):
            parents = (await self.knowing_rewrites("rev-parse", f"{new}^@")).text.split()
            await self.knowing_rewrites("replace", "--force", "--graft", new, *parents, old)

    async def with_user_hooks(self) -> "Git":
        """Call it on the user's checkout: a relative `core.hooksPath` must not lead into an agent's branch."""
        found = await replace(self, hooks=None)("rev-parse", "--path-format=absolute", "--git-path", "hooks")
        return replace(self, hooks=found.text)

    async def attempt(self, *arguments: str, stdin: bytes = b"") -> Finished:
        options = [part for option in _UNATTENDED for part in ("-c", option)]
        options += ["-c", f"core.hooksPath={self.hooks}"] if self.hooks else []
        argv = ["git", "-C", str(self.folder), "--literal-pathspecs", *options, *arguments]
        return await run_program(
            argv, self.environment | {"GIT_TERMINAL_PROMPT": "0", "LANGUAGE": "en"}, stdin=stdin
        )

    async def __call__(self, *arguments: str, stdin: bytes = b"") -> Finished:
        finished = await self.attempt(*arguments, stdin=stdin)
        if finished.code:
            command = next(word for word in arguments if word != "-c" and "=" not in word)
            raise Conflict(f"git {command} failed in {self.folder}: {finished.complaint}")
        return finished

    async def paths(self, command: str, *arguments: str) -> list[str]:
        return [
            os.fsdecode(path) for path in (await self(command, "-z", *arguments)).stdout.split(b"\0") if path
        ]

    async def commit_of(self, revision: str) -> str | None:
        found = await self.attempt(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"
        )
        return None if found.code else found.text

    async def tip(self, branch: str) -> str | None:
        return await self.commit_of(f"refs/heads/{branch}")

    async def current_branch(self) -> str | None:
        found = await self.attempt("symbolic-ref", "--quiet", "HEAD")
        return None if found.code else found.text.removeprefix("refs/heads/")

    async def contains(self, descendant: str, ancestor: str) -> bool:
        return not (await self.attempt("merge-base", "--is-ancestor", ancestor, descendant)).code

    async def merge_base(self, one: str, other: str) -> str:
        return (await self.attempt("merge-base", one, other)).text

    async def merged_tree(self, ours: str, theirs: str) -> tuple[str, list[str]]:
        """Merges without touching any folder or branch. Gives the tree, and the files that conflict."""
        merged = await self.knowing_rewrites.attempt(
            "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs
        )
        if not merged.stdout:
            raise Conflict(
                f"The merge needs git 2.38 or later and a common ancestor. git says: {merged.complaint}"
            )
        tree, *files = filter(None, merged.text.split("\0"))
        return tree, files or (["(a renamed folder)"] if merged.code else [])

    async def common_folder(self) -> Path:
        """The `.git` that all the worktrees share."""
        return (self.folder / (await self("rev-parse", "--git-common-dir")).text).resolve()

    async def missing_identity(self) -> dict[str, str]:
        """The variables that let commits be made where the user has set no name or address."""
        configured = (await self.attempt("config", "--get-regexp", r"^user\.(name|email)$")).text
        return {
            variable: value
            for part, value in _IDENTITY.items()
            for variable in (f"GIT_AUTHOR_{part}", f"GIT_COMMITTER_{part}")
            if f"user.{part.lower()} " not in configured and variable not in self.environment
        }

    async def able_to_commit(self) -> "Git":
        return self.given(await self.missing_identity())
