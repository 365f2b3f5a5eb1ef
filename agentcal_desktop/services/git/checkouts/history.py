"""Separates a task's own commits from others' commits on its branch. Nothing here needs a worktree."""

from collections.abc import Collection, Iterable

from agentcal_desktop.domain.naming import BRANCH_PREFIX
from agentcal_desktop.services.git.checkouts.authoring import Author
from agentcal_desktop.services.git.command import Git

_REFLOG_ENTRIES = 2000


async def former_tips(git: Git, *refs: str) -> set[str]:
    """Gives the refs' earlier tips from the reflog, except those that came from trying out a task's branch."""
    tips = set()
    for ref in refs:
        log = await git.attempt(
            "log", "-g", f"-{_REFLOG_ENTRIES}", "--no-show-signature", "--format=%H %gs", ref, "--"
        )
        entries = (line.partition(" ") for line in log.text.splitlines())
        tips |= {
            commit for commit, _, why in entries if why.startswith("commit") or f" {BRANCH_PREFIX}" not in why
        }
    return tips


async def known_merges(git: Git, landed: Iterable[list[str]] | None) -> list[tuple[str, str]]:
    """Gives the base's commit before and after each of a task's merges that git still has."""
    return [(before, after) for before, after in landed or () if await git.commit_of(after)]


async def foreign_commits(git: Git, head: str, bases: Iterable[str], suspects: Collection[str]) -> list[str]:
    """Gives the suspects that a merge of `head` would bring into the bases, the newest first."""
    beyond = await git.words("rev-list", "--topo-order", head, "--not", *bases)
    return [commit for commit in beyond if commit in suspects]


async def as_if_merged(git: Git, base: str, foreign: Collection[str]) -> str:
    """Gives a commit with the base's files that descends from the foreign commits but lacks their changes.

    A merge with that commit adds only what came after the foreign commits.
    """
    if not foreign:
        return base
    return await git.scratch_commit(base, base, *await git.words("merge-base", "--independent", *foreign))


async def apply_change(git: Git, old: str, new: str, onto: str) -> tuple[str, list[str]]:
    """Applies the change from `old` to `new` to `onto`. Gives the tree, and the files that conflict."""
    return await git.merged_tree(await git.scratch_commit(onto, old), await git.scratch_commit(new, old))


async def replay(
    author: Author, head: str, onto: str, foreign: Collection[str], tree: str, title: str
) -> str:
    """Replays the task's own commits on `onto`. Squashes them if replaying does not lead to `tree`."""
    git, tip = author.git, onto
    own = ("rev-list", "--reverse", "--topo-order", "--no-merges", head, "--not", onto, *foreign)
    reached = await git.tree_of(onto)
    for commit in await git.knowing_rewrites.words(*own):
        if await git.commit_of(f"{commit}^") is None:
            break
        picked, conflicts = await apply_change(git, f"{commit}^", commit, tip)
        if conflicts:
            break
        if picked != reached:
            tip, reached = await author.recommit(commit, picked, [tip]), picked
    return tip if reached == tree else await author.commit(tree, [onto], title, await message_of(git, head))


async def message_of(git: Git, head: str) -> str:
    """Gives the branch's latest commit message, which the user's hooks have already accepted."""
    return (
        await git("log", "-1", "--no-merges", "--first-parent", "--no-show-signature", "--format=%B", head)
    ).text
