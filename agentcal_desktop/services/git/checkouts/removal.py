"""Finds what must be saved before a worktree is removed."""

import asyncio
import os
import shutil

from agentcal_desktop.domain.landing import LeftOutReason
from agentcal_desktop.services.git.checkouts import keeping, readiness, submodules
from agentcal_desktop.services.git.checkouts.leftovers import Sorter
from agentcal_desktop.services.git.checkouts.private_git import Start
from agentcal_desktop.services.git.checkouts.worktree import Unfinished, Worktree
from agentcal_desktop.services.git.command import Git


async def left_behind(git: Git, sorter: Sorter, tree: Worktree, discarding: bool) -> dict[str, str] | None:
    """Gives the files that the worktree has and its branch lacks, each with the reason.

    Gives None if they include work, unless the task is being discarded.
    """
    survey = await sorter.survey(git)
    nested = [
        entry.path
        for entry in await readiness.unusual_entries(git)
        if entry.mode == readiness.GITLINK and (tree.path / entry.path / ".git").is_dir()
    ]
    has_other_commits = await _has_other_commits(git, tree)
    refused = {
        path: LeftOutReason.HOOK for path in survey.work if tree.left_out.get(path) == LeftOutReason.HOOK
    }
    survey.work = [path for path in survey.work if path not in refused]
    survey.left_out |= refused
    if (survey.work or nested or has_other_commits) and not discarding:
        return None
    found = keeping.still_kept(tree) | survey.left_out
    work = [path for path in (*survey.work, *nested) if os.path.lexists(tree.path / path)]
    if has_other_commits:
        await asyncio.to_thread(
            shutil.copytree, tree.git_folder, tree.kept / ".git", symlinks=True, dirs_exist_ok=True
        )
        found[".git"] = LeftOutReason.REPOSITORY
    return found | dict.fromkeys(work, LeftOutReason.UNCOMMITTED)


async def _has_other_commits(git: Git, tree: Worktree) -> bool:
    """Whether the worktree may have commits that exist only in its own git folder."""
    try:
        readiness.require_no_operation(tree)
        if tree.is_private:
            await readiness.require_nothing_elsewhere(git, tree, Start.of(tree))
    except Unfinished:
        return True
    accepted = Start.of(tree).head if tree.is_private else "HEAD"
    for path in await submodules.present(git):
        pinned = (await git.attempt("rev-parse", "--verify", "--quiet", f"{accepted}:{path}")).text
        if await submodules.has_unpublished(git.at(git.folder / path), "--all", besides=pinned):
            return True
    return await git.current_branch() != tree.branch
