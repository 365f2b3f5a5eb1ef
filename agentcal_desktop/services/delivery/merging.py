"""Merges into a local branch. The commit is made apart, so the branch either moves to it or stays as it was."""

import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from agentcal_desktop.domain.diffs import MergeConflict, MergeMethod, Overlap
from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.services.git import Git


@dataclass(frozen=True)
class Prepared:
    into: str
    base: str
    head: str
    tree: str | None  # None: the branch has the work already
    checkout: Path | None


async def prepare(git: Git, into: str, head: str) -> Prepared:
    """Changes nothing. Raises the reason why the merge cannot be done safely."""
    if (base := await git.tip(into)) is None:
        raise Conflict(f'The base branch "{into}" does not exist. Choose another for the project.')
    if await git.knowing_rewrites.contains(base, head):
        return Prepared(into, base, head, None, None)
    tree, conflicts = await git.merged_tree(base, head)
    if conflicts:
        raise MergeConflict(into, conflicts)
    checkout = await _checkout_of(git, into)
    if checkout and (files := await _overlap(git.at(checkout), base, tree)):
        raise Overlap(str(checkout), files)
    return Prepared(into, base, head, tree, checkout)


async def carry_out(git: Git, merge: Prepared, method: MergeMethod, title: str) -> str:
    """Gives the commit of the branch that holds the work."""
    if merge.tree is None:
        return merge.base
    parents = ["-p", merge.base] if method == "squash" else ["-p", merge.base, "-p", merge.head]
    message = title if method == "squash" else f"Merge: {title}"
    author = await git.able_to_commit()
    commit = (await author("commit-tree", merge.tree, *parents, stdin=f"{message}\n".encode())).text
    await git.record_rewrite(commit, merge.head)  # first, so that after a crash no second squash is made
    # Both only fast-forward, and refuse a branch that has moved, or is in the middle of a merge or rebase.
    if merge.checkout and await git.at(merge.checkout).current_branch() == merge.into:
        options = (
            "--ff-only",
            "--no-squash",
            "--no-autostash",
            "--no-overwrite-ignore",
            "--no-verify-signatures",
        )
        moved = await author.at(merge.checkout).attempt("merge", "--quiet", *options, commit)
    else:
        options = ("--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules")
        moved = await author.attempt("fetch", *options, ".", f"{commit}:refs/heads/{merge.into}")
    if not await git.contains(f"refs/heads/{merge.into}", commit):
        await git.knowing_rewrites.attempt("replace", "--delete", commit)
        raise Conflict(f"Nothing was merged. git says: {moved.complaint}")
    return commit


async def _checkout_of(git: Git, branch: str) -> Path | None:
    folder = Path()
    for line in map(os.fsdecode, (await git("worktree", "list", "--porcelain", "-z")).stdout.split(b"\0")):
        if line.startswith("worktree "):
            folder = Path(line.removeprefix("worktree "))
        elif line == f"branch refs/heads/{branch}":
            return folder
    return None


async def _overlap(checkout: Git, base: str, tree: str) -> list[str]:
    """The user's edited, staged and untracked files that the merge would touch."""
    changed = set(await checkout.paths("diff-tree", "-r", "--name-only", base, tree))
    folders = {str(folder) for name in changed for folder in PurePosixPath(name).parents}
    status = await checkout.given({"GIT_OPTIONAL_LOCKS": "0"}).paths(
        "status", "--porcelain", "--no-renames", "--untracked-files=all"
    )
    edited = sorted({entry[3:] for entry in status})
    return [
        os.fsencode(name).decode(errors="replace")
        for name in edited
        if name in changed or name in folders or changed.intersection(map(str, PurePosixPath(name).parents))
    ]
