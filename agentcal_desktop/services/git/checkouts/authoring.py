"""Commits made as the user's own git would make them: with their name, hooks and signature."""

import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.services.git.checkouts import untrusted
from agentcal_desktop.services.git.command import Git

_MESSAGE_HOOKS = {"prepare-commit-msg": ("message",), "commit-msg": ()}


class MessageRefused(Conflict):
    pass


@dataclass(frozen=True)
class Author:
    git: Git  # with the user's hooks, in the folder where they are to run
    signs: bool

    @classmethod
    async def of(cls, git: Git) -> "Author":
        signs = await git.attempt("config", "--type=bool", "commit.gpgSign")
        return cls(await git.able_to_commit(), signs.text == "true")

    async def commit(self, tree: str, parents: Sequence[str], *messages: str) -> str:
        """Makes a commit with the first of the messages that the user's hooks accept."""
        for message in messages[:-1]:
            try:
                return await self._commit(self.git, tree, parents, await self._reviewed(message))
            except MessageRefused:
                continue
        return await self._commit(self.git, tree, parents, await self._reviewed(messages[-1]))

    async def recommit(self, original: str, tree: str, parents: Sequence[str]) -> str:
        """Makes a commit with the author and the message of `original`."""
        shown = await self.git(
            "log", "-1", "--no-show-signature", "--date=raw", "--format=%an%n%ae%n%ad%n%B", original
        )
        *who, message = shown.text.split("\n", 3)
        variables = dict(zip(("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"), who, strict=True))
        return await self._commit(self.git.given(variables), tree, parents, message)

    async def signed(self, tip: str, commits: Iterable[Sequence[str]]) -> str:
        """Signs commits that were made in the sandbox, if the user signs commits, and gives the new tip.

        Each item of `commits` is a commit followed by its parents, the oldest commit first.
        """
        signed: dict[str, str] = {}
        for commit, *old_parents in commits if self.signs else ():
            parents = [signed.get(parent, parent) for parent in old_parents]
            headers = (await self.git("cat-file", "commit", commit)).text.partition("\n\n")[0]
            if parents != old_parents or "\ngpgsig" not in headers:
                signed[commit] = await self.recommit(commit, f"{commit}^{{tree}}", parents)
        return signed.get(tip, tip)

    async def _commit(self, git: Git, tree: str, parents: Sequence[str], message: str) -> str:
        options = [part for parent in parents for part in ("-p", parent)] + ["-S"] * self.signs
        made = await git.attempt("commit-tree", tree, *options, stdin=f"{message.strip()}\n".encode())
        if made.code and self.signs:
            raise Conflict(
                "The commit could not be signed, as commit.gpgSign asks. Unlock your key and try again. "
                "git says: {complaint}",
                complaint=made.complaint,
            )
        if made.code:
            raise Conflict("The commit could not be made. git says: {complaint}", complaint=made.complaint)
        return made.text

    async def _reviewed(self, message: str) -> str:
        if not (hooks := [name for name in _MESSAGE_HOOKS if self.git.has_hook(name)]):
            return message
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "COMMIT_EDITMSG")
            file.write_text(f"{message}\n", "utf-8")
            for name in hooks:
                if (ran := await self.git.run_hook(name, str(file), *_MESSAGE_HOOKS[name])).code:
                    subject = message.partition("\n")[0]
                    raise MessageRefused(
                        'The {name} hook refuses the message "{subject}": {complaint}',
                        name=name,
                        subject=subject,
                        complaint=ran.complaint,
                    )
            with suppress(OSError), untrusted.open_file(file) as reviewed:
                return reviewed.read().decode(errors="replace")
        raise MessageRefused("A hook has removed the message, or put a link in its place.")
