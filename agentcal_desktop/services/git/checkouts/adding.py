"""Commits files that the person chose: those that were left out, and those that they had dropped."""

import asyncio
import filecmp
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from agentcal_desktop.domain.diffs import named
from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.services.git.checkouts import trees
from agentcal_desktop.services.git.checkouts.authoring import Author
from agentcal_desktop.services.git.checkouts.leftovers import LARGEST_FILE, Sorter, tracked_by_lfs
from agentcal_desktop.services.git.checkouts.pre_commit import HOOK_REPAIRS, PreCommit
from agentcal_desktop.services.git.checkouts.worktree import Worktree
from agentcal_desktop.services.git.command import Git, listed

_LARGEST_ON_REQUEST = 2 * LARGEST_FILE


@dataclass(frozen=True)
class Addition:
    head: str
    restored: str  # the head's tree, with the dropped files that come back
    left_out: Mapping[str, Path]  # for each file or folder, the root under which it now is
    messages: Sequence[str]


async def commit(git: Git, hooked: Git, users_checkout: Path, tree: Worktree, asked: Addition) -> str:
    """Stages the files and gives their commit, without moving the branch. A refusal leaves nothing staged."""
    taken = await asyncio.to_thread(lambda: list(_gather(tree, asked.left_out)))
    await _require_small(git, tree, taken)
    restored = await trees.differences(git, asked.head, asked.restored)
    await _require_free(git, tree, [path for path, (old, _) in restored.items() if trees.is_absent(old)])
    await git.attempt("update-index", "-q", "--refresh")
    await git("read-tree", "-m", "-u", asked.head, asked.restored)
    try:
        entries = await _judged(git, hooked, users_checkout, tree, asked.head, [*restored, *taken])
        if not entries:
            return asked.head
        files = await trees.edited(git, asked.head, entries)
        return await (await Author.of(hooked)).commit(files, [asked.head], *asked.messages)
    except Conflict:
        staged = await trees.differences(git, asked.head, (await git("write-tree")).text)
        undone = (f"{staged[path][0]}\t{path}" for path in taken if path in staged)
        await git("update-index", "-z", "--index-info", stdin=listed(undone))
        await git.attempt("read-tree", "--reset", "-u", asked.restored, asked.head)
        raise


async def _judged(
    git: Git, hooked: Git, users_checkout: Path, tree: Worktree, head: str, paths: list[str]
) -> dict[str, str]:
    """Gives the paths' entries once the pre-commit hook accepts them, with its repairs."""
    entries, complaint, wanted = None, "", set(paths)
    present = [path for path in paths if (tree.path / path).is_file() or (tree.path / path).is_symlink()]
    for _ in range(HOOK_REPAIRS + 1):
        staged = await trees.differences(git, head, await trees.stage(git, present))
        before, entries = entries, {path: new for path, (_, new) in staged.items() if path in wanted}
        if entries == before:
            break
        hook = PreCommit(hooked, users_checkout, tree.git_folder / "index", head, entries)
        if not (entries and hooked.has_hook("pre-commit")) or await hook.accepts(list(entries)):
            return entries
        complaint = hook.complaint
    raise Conflict(
        "Your pre-commit hook refuses {files}. It says:\n{complaint}", files=named(paths), complaint=complaint
    )


def _gather(tree: Worktree, left_out: Mapping[str, Path]) -> Iterator[str]:
    """Yields the files to stage, after copying into the worktree those that are elsewhere."""
    for entry, root in left_out.items():
        for path in Sorter(tree).files_in(entry, root):
            source, target = root / path, tree.path / path
            if tree.is_copied(path) or ".git" in Path(path).parts:
                continue
            if not (_stays_inside(source, root) and _stays_inside(target, tree.path)):
                raise Conflict("{path} leads out of the worktree.", path=named([path]))
            if not (source.is_file() or source.is_symlink()):
                continue
            if not os.path.lexists(target):
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(source, target, follow_symlinks=False)
            elif source != target and not (target.is_file() and filecmp.cmp(source, target, shallow=False)):
                raise _in_the_way([path])
            yield path


def _stays_inside(path: Path, root: Path) -> bool:
    is_absolute_link = path.is_symlink() and path.readlink().is_absolute()
    return not is_absolute_link and Path(os.path.realpath(path)).is_relative_to(root.resolve())


async def _require_small(git: Git, tree: Worktree, paths: list[str]) -> None:
    large = [path for path in paths if (tree.path / path).lstat().st_size > _LARGEST_ON_REQUEST]
    if refused := large and sorted(set(large).difference(await tracked_by_lfs(git, large))):
        raise Conflict(
            "Git hosts refuse a file over {size} MiB. Track it with Git LFS first: {files}",
            size=_LARGEST_ON_REQUEST >> 20,
            files=named(refused),
        )


async def _require_free(git: Git, tree: Worktree, paths: list[str]) -> None:
    """Refuses to write over an untracked file. Git itself would, if it ignores that file."""
    present = {path for path in paths if (tree.path / path).is_file()}
    if untracked := present and present.difference(await git.paths("ls-files")):
        raise _in_the_way(sorted(untracked))


def _in_the_way(paths: list[str]) -> Conflict:
    return Conflict("The worktree has another version of {files}. Move that away first.", files=named(paths))
