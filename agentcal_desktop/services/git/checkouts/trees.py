"""Compares and edits trees, without touching a worktree or its index."""

import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from agentcal_desktop.services.git.command import Git, listed


@dataclass
class Change:
    """What some commits did to one path."""

    is_new: bool = False
    blobs: set[str] = field(default_factory=set)
    renamed_from: str | None = None


async def changes_in(git: Git, commits: Iterable[str]) -> dict[str, Change]:
    """Gives the changes of all the commits, since a file that is deleted later is still in the history."""
    options = ("--stdin", "-r", "--root", "-c", "--raw", "--no-commit-id")
    words = await git.paths("diff-tree", *options, stdin="".join(f"{one}\n" for one in commits).encode())
    changes: dict[str, Change] = {}
    for facts, path in zip(words[::2], words[1::2], strict=True):
        *_, blob, kind = facts.split()
        changes.setdefault(path, Change(is_new=set(kind) == {"A"})).blobs.add(blob)
    return changes


async def differences(git: Git, old: str, new: str) -> dict[str, tuple[str, str]]:
    """Gives the entry of each changed path, before and after. An entry is a mode and a blob."""
    words = await git.paths("diff-tree", "-r", "--raw", old, new)
    facts = (word.removeprefix(":").split() for word in words[::2])
    return {
        path: (f"{old_mode} {old_blob}", f"{new_mode} {new_blob}")
        for (old_mode, new_mode, old_blob, new_blob, _), path in zip(facts, words[1::2], strict=True)
    }


def is_absent(entry: str) -> bool:
    return entry.startswith("0")


async def edited(git: Git, tree: str, entries: Mapping[str, str]) -> str:
    """Gives the tree with these entries in place of its own."""
    if not entries:
        return await git.tree_of(tree)
    with tempfile.TemporaryDirectory() as folder:
        git = git.given({"GIT_INDEX_FILE": str(Path(folder, "index"))})
        await git("read-tree", tree)
        lines = listed(f"{entry}\t{path}" for path, entry in entries.items())
        await git("update-index", "-z", "--index-info", stdin=lines)
        return (await git("write-tree")).text


async def stage(git: Git, paths: Iterable[str]) -> str:
    """Stages the paths and gives the index's tree. Not `git add`, which matches each path against the rest."""
    await git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listed(paths))
    return (await git("write-tree")).text
