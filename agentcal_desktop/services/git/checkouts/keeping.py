"""Saves uncommitted files beside the task's logs when a worktree is removed, and restores them later."""

import os
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from agentcal_desktop.domain.landing import NOT_KEPT, LeftOutReason
from agentcal_desktop.services.git.checkouts.worktree import Worktree

# The suffix of a saved file that another file has replaced. Such a file is never restored.
SUPERSEDED = ".superseded"

_DAMAGED = "damaged-worktree-"
_STAY_KEPT = (LeftOutReason.REPOSITORY, LeftOutReason.COPIED)


def keep(tree: Worktree, path: str, as_name: str = "") -> None:
    if os.path.lexists(source := tree.path / path):
        move_aside(source, tree.kept, as_name or path)


def move_aside(source: Path, root: Path, path: str) -> None:
    """Moves a file or a folder to `root / path`. Whatever is in the way gets a number, and is not replaced."""
    target = root / path
    if taken := obstacle(root, path) or (os.path.lexists(target) and target):
        names = (taken.with_name(f"{taken.name}.{number}") for number in count(1))
        taken.rename(next(name for name in names if not os.path.lexists(name)))
    _move(source, target)


def obstacle(root: Path, path: str) -> Path | None:
    """Finds a file or a link in the place of one of the path's folders. An agent's link may lead anywhere."""
    folders = (root / folder for folder in reversed(Path(path).parents[:-1]))
    return next((one for one in folders if one.is_symlink() or (one.exists() and not one.is_dir())), None)


def keep_damaged(tree: Worktree) -> None:
    """Saves the whole folder of a damaged worktree, since git cannot say which files are work."""
    _move(tree.path, tree.kept / f"{_DAMAGED}{time.time_ns()}{SUPERSEDED}")


def keep_all(tree: Worktree, left_out: Mapping[str, str]) -> None:
    for path, reason in left_out.items():
        if reason not in NOT_KEPT and not _is_only_kept(path, reason):
            keep(tree, path)


def copy_back(tree: Worktree, left_out: Mapping[str, str]) -> None:
    """Puts copies of saved files in their places, for a command that may read them or delete them."""
    for path, reason in left_out.items():
        source, target = tree.kept / path, tree.path / path
        if _is_reachable(tree, path) and not (os.path.lexists(target) or _is_only_kept(path, reason)):
            with suppress(OSError):
                if source.is_dir() and not source.is_symlink():
                    shutil.copytree(source, target, symlinks=True)
                else:
                    shutil.copy2(source, target, follow_symlinks=False)


def restore(tree: Worktree) -> None:
    for path, reason in tree.left_out.items():
        source, target = tree.kept / path, tree.path / path
        if (
            _is_reachable(tree, path)
            and os.path.lexists(source)
            and not (reason in _STAY_KEPT or _is_only_kept(path, reason))
        ):
            if source.is_dir() and not source.is_symlink() and target.is_dir():
                shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
                shutil.rmtree(source)
            else:
                _move(source, target)


def still_kept(tree: Worktree) -> dict[str, str]:
    """Gives the files that are saved already, with the reason for each.

    Nested repositories and damaged worktrees are saved before `left_out` lists them, so the disk is searched.
    """
    nested = {
        path.relative_to(tree.kept).as_posix(): LeftOutReason.REPOSITORY.value
        for path in tree.kept.rglob(".git")
    }
    listed = {folder.name: LeftOutReason.UNCOMMITTED.value for folder in tree.kept.glob(f"{_DAMAGED}*")}
    listed |= {path: reason for path, reason in tree.left_out.items() if os.path.lexists(tree.kept / path)}
    folders = tuple(f"{path.rstrip('/')}/" for path in listed)
    return {path: reason for path, reason in nested.items() if not path.startswith(folders)} | listed


def _is_reachable(tree: Worktree, path: str) -> bool:
    is_inside = (tree.path / path).parent.resolve().is_relative_to(tree.path.resolve())
    return is_inside and not obstacle(tree.kept, path)


def _is_only_kept(path: str, reason: str) -> bool:
    return reason == LeftOutReason.REPOSITORY or path.endswith(SUPERSEDED)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)
