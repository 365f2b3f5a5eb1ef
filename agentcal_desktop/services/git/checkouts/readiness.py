"""Whether a worktree is finished: no operation under way, no conflict, and no work away from its branch."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from agentcal_desktop.domain.diffs import named
from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.text import Text
from agentcal_desktop.services.git.checkouts import submodules
from agentcal_desktop.services.git.checkouts.private_git import Start
from agentcal_desktop.services.git.checkouts.worktree import Unfinished, Unresolved, Worktree
from agentcal_desktop.services.git.command import Git, listed

GITLINK = "160000"

_UNDER_WAY = {
    "rebase-merge": Text("A rebase"),
    "rebase-apply": Text("A rebase or git am"),
    "CHERRY_PICK_HEAD": Text("A cherry-pick"),
    "REVERT_HEAD": Text("A revert"),
    "sequencer": Text("A cherry-pick or revert"),
    "BISECT_LOG": Text("A bisect"),
}
_MARKER = "^(<{7}|>{7})( |$)"
_UNUSUAL_ENTRY = re.compile(rb"\0(?!H 1[02])(\w) (\d{6}) (\w+) (\d)\t([^\0]*)")


@dataclass(frozen=True)
class Entry:
    tag: str  # as `git ls-files -v` gives it
    mode: str
    blob: str
    stage: str
    path: str


async def unusual_entries(git: Git) -> list[Entry]:
    """Lists the index's conflicts, links to other repositories, and files that git is told to overlook."""
    listing = b"\0" + (await git("ls-files", "-z", "-v", "--stage")).stdout
    return [Entry(*map(os.fsdecode, found.groups())) for found in _UNUSUAL_ENTRY.finditer(listing)]


def require_no_operation(tree: Worktree) -> None:
    for name, operation in _UNDER_WAY.items():
        if (tree.git_folder / name).exists():
            raise Unfinished("{operation} is still under way. Finish it or abort it.", operation=operation)


async def require_idle_on_branch(git: Git, tree: Worktree) -> None:
    """Refuses a worktree in which the person has switched branches or begun a rebase, for example."""
    require_no_operation(tree)
    if await git.current_branch() != tree.branch:
        raise Conflict("The worktree is not on {branch}. Check that branch out first.", branch=tree.branch)


async def require_resolved(git: Git, entries: list[Entry]) -> None:
    """Raises if conflicts remain. A file that has been rewritten counts as resolved, even without `git add`."""
    left_by_git: dict[str, str] = {}
    for entry in entries:
        if entry.stage in ("2", "3"):
            left_by_git.setdefault(entry.path, entry.blob)
    unresolved = [
        path
        for path, blob in left_by_git.items()
        if (git.folder / path).is_symlink()
        or (git.folder / path).is_dir()
        or _has_markers(git.folder / path)
        or (await git.attempt("hash-object", "--", path)).text == blob
    ]
    if unresolved:
        raise Unresolved(
            "These conflicts are not resolved: {unresolved}. "
            "Give each file its right content, then `git add` or `git rm` it.",
            unresolved=named(unresolved),
        )


async def require_no_markers(git: Git, start: str, tree: str, paths: set[str]) -> None:
    touched = await git.paths("diff-tree", "-r", "--name-only", "--no-textconv", f"-G{_MARKER}", start, tree)
    suspects = [path for path in touched if path in paths and _has_markers(git.folder / path)]
    if not suspects:
        return
    sizes = await git.paths("check-attr", "--stdin", "conflict-marker-size", stdin=listed(suspects))
    marked = [
        path
        for path, size in zip(sizes[::3], sizes[2::3], strict=True)
        if size == "unspecified" and (await git.attempt("grep", "-qE", _MARKER, start, "--", path)).code
    ]
    if marked:
        raise Unresolved(
            "There are conflict markers in: {marked}. Resolve them. "
            "If a file is meant to hold such lines, give it `conflict-marker-size=32` in "
            ".gitattributes.",
            marked=named(marked),
        )


def require_no_links_into_home(tree: Worktree, paths: Collection[str]) -> None:
    """Refuses links into AgentCal's home: they work for the check, and break when the worktree is removed."""
    home = tree.home.root.resolve()
    links = (path for path in sorted(paths) if (tree.path / path).is_symlink())
    targets = {path: (tree.path / path).readlink() for path in links}
    if stray := [
        path
        for path, to in targets.items()
        if to.is_absolute() and Path(os.path.realpath(to)).is_relative_to(home)
    ]:
        raise Unfinished(
            "These links lead into a folder that will be removed: {stray}. Use a relative link, or the file.",
            stray=named(stray),
        )


async def return_to_branch(git: Git, tree: Worktree) -> None:
    """Returns the worktree to the task's branch, if the agent only continued it under another name."""
    if await git.current_branch() == tree.branch:
        return
    if await git.tip(tree.branch) and not await git.contains("HEAD", f"refs/heads/{tree.branch}"):
        raise Unfinished(
            "The worktree is not on {branch}, the only branch that is delivered. "
            "Bring your work onto that branch, and leave it checked out.",
            branch=tree.branch,
        )
    await git("update-ref", f"refs/heads/{tree.branch}", "HEAD")
    await git("symbolic-ref", "HEAD", f"refs/heads/{tree.branch}")


async def require_nothing_elsewhere(git: Git, tree: Worktree, start: Start) -> None:
    own, elsewhere = f"refs/heads/{tree.branch}", []
    asked = ("rev-list", "--ignore-missing", "--stdin", "--cherry-pick", "--right-only", "--no-merges")
    known = ("--not", "--remotes", "MERGE_HEAD")
    for name, commit in (await git.refs("refs/heads", "refs/tags", "refs/stash")).items():
        is_moved = name != own and start.refs.get(name) != commit
        if is_moved and await git.words(*asked, f"{own}...{commit}", *known, stdin=start.exclusions):
            elsewhere.append("the stash" if name == "refs/stash" else name.split("/", 2)[2])
    if elsewhere:
        raise Unfinished(
            "There is work that {branch} lacks, in: {elsewhere}. "
            "Only that branch is delivered. Bring the work onto it, or delete what is not wanted.",
            branch=tree.branch,
            elsewhere=named(elsewhere),
        )


async def require_submodules_deliverable(git: Git, work: list[str], start: str) -> None:
    """Refuses work inside a submodule: a branch can name a submodule's commit, but not carry its content."""
    for path in await submodules.declared(git):
        folder = git.folder / path
        is_there = (folder / ".git").exists()
        edited = [name for name in work if name.startswith(f"{path}/")] if is_there else []
        is_link = (await git("ls-files", "--stage", "--", path)).text.startswith(GITLINK)
        if edited or (is_link and not is_there and folder.is_dir() and any(folder.iterdir())):
            raise Unfinished(
                "Changes inside the submodule {path} cannot be delivered with this branch: {edited}. "
                "Undo them, and say in your final message what the submodule needs.",
                path=path,
                edited=named(edited or [path]),
            )
        before = (await git.attempt("rev-parse", "--verify", "--quiet", f"{start}:{path}")).text
        if is_there and await submodules.has_unpublished(git.at(folder), "HEAD", besides=before):
            raise Unfinished(
                "The submodule {path} is at a commit that its remote lacks, so nobody could check this "
                "branch out. Put it back, and say in your final message what the submodule needs.",
                path=path,
            )


def _has_markers(file: Path) -> bool:
    return file.is_file() and bool(re.search(_MARKER.encode(), file.read_bytes(), re.MULTILINE))
