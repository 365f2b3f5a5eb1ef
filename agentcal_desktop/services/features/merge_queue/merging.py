"""Makes a landing's real commits off any branch, so that the base moves to all of them or to none."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from agentcal_desktop.domain.diffs import shown_path
from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.naming import first_line
from agentcal_desktop.services.features.landing.chain import Step
from agentcal_desktop.services.git.checkouts import history
from agentcal_desktop.services.git.checkouts.authoring import Author
from agentcal_desktop.services.git.command import FETCH, Git

_FAST_FORWARD = (
    "--ff-only",
    "--no-squash",
    "--no-autostash",
    "--no-overwrite-ignore",
    "--no-verify-signatures",
)


async def commit(author: Author, step: Step, tip: str, method: str, message: str | None) -> str:
    """Gives the commit that has the step's files, on top of `tip`."""
    git, piece, tree, title = author.git, step.piece, step.after.tree, first_line(step.piece.title)
    if step.is_empty:
        return tip
    if piece.undoes:
        return await author.commit(tree, [tip], message or f'Revert "{title}"')
    foreign = await history.foreign_commits(git, piece.head, [tip], piece.suspects)
    if method == "squash":
        messages = [message] if message else [title, await history.message_of(git, piece.head)]
        made = await author.commit(tree, [tip], *messages)
    elif method == "rebase":
        made = await history.replay(author, piece.head, tip, foreign, tree, message or title)
    else:
        own = await history.replay(author, piece.head, tip, foreign, tree, title) if foreign else piece.head
        messages = [message] if message else [f"Merge: {title}", f"Merge commit '{own}'"]
        made = await author.commit(tree, [tip, own], *messages)
        if not foreign:
            return made
    # Foreign commits that were dropped must not count as merged: their own task may yet land them.
    if all([await git.knowing_rewrites.contains(tip, other) for other in foreign]):
        await git.record_rewrite(made, piece.head)
    return made


async def move(git: Git, branch: str, to: str) -> None:
    """Fast-forwards the branch, checked out or not. Refuses in the middle of a merge or rebase."""
    checkout = await git.checkout_of(branch)
    if checkout and await git.at(checkout).current_branch() == branch:
        moved = await git.at(checkout).attempt("merge", "--quiet", *_FAST_FORWARD, to)
    else:
        moved = await git.attempt(*FETCH, ".", f"{to}:refs/heads/{branch}")
    if moved.code and not await git.contains(f"refs/heads/{branch}", to):
        if "refusing to fetch into" in moved.complaint:
            raise Conflict("{branch} is being rebased or bisected. Finish that first.", branch=branch)
        raise Conflict("Nothing was merged. git says: {complaint}", complaint=moved.complaint)


@dataclass(frozen=True)
class Edits:
    """The user's uncommitted changes in the checkout of the base branch."""

    git: Git
    checkout: Path | None
    paths: Sequence[str]

    @classmethod
    async def of(cls, git: Git, branch: str) -> "Edits":
        checkout = await git.checkout_of(branch)
        if checkout is None or not checkout.is_dir():
            return cls(git, None, ())
        quiet = git.at(checkout).given({"GIT_OPTIONAL_LOCKS": "0"})
        status = await quiet.paths(
            "status", "--porcelain", "--no-renames", "--untracked-files=all", "--ignore-submodules"
        )
        return cls(git, checkout, [entry[3:] for entry in status])

    async def overlap(self, old: str, new: str) -> list[str]:
        """Lists the user's edited, staged, untracked and ignored files that this change would touch."""
        if self.checkout is None or old == new:
            return []
        words = await self.git.paths("diff-tree", "-r", "--name-status", old, new)
        changed = dict(zip(words[1::2], words[::2], strict=True))
        folders = {str(folder) for name in changed for folder in PurePosixPath(name).parents}
        removed = {name.casefold() for name, how in changed.items() if how == "D"}  # some disks ignore case
        added = (name for name, how in changed.items() if how == "A" and name.casefold() not in removed)
        found = {name for name in added if (self.checkout / name).is_file()}
        found.update(
            name
            for name in self.paths
            if name in changed
            or name in folders
            or any(str(one) in changed for one in PurePosixPath(name).parents)
        )
        return [shown_path(name) for name in sorted(found)]
