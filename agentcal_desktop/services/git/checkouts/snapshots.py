"""Saves a worktree's state as a commit, and sets the worktree back to such a state."""

import asyncio
import os
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from agentcal_desktop.domain.landing import NOT_KEPT, LeftOutReason
from agentcal_desktop.services.git.checkouts import keeping, submodules, trees
from agentcal_desktop.services.git.checkouts.leftovers import Sorter
from agentcal_desktop.services.git.checkouts.private_git import Start
from agentcal_desktop.services.git.checkouts.worktree import Worktree
from agentcal_desktop.services.git.command import Git

# Files of the project's own commands stay where they are, and git has those that a hook refused.
_NEVER_MOVED = {*NOT_KEPT, LeftOutReason.COPIED, LeftOutReason.RUN, LeftOutReason.HOOK}


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    commit: str  # has the files. The commits below are its ancestors
    head: str
    vetted: str  # the head that AgentCal last committed. The user's hooks have yet to judge what came after
    merging: str | None = None  # the other side of an open merge
    left_out: dict[str, str] = field(default_factory=dict)  # files that the worktree has and `commit` lacks

    @classmethod
    def of_commit(cls, commit: str, left_out: Mapping[str, str] | None) -> "Snapshot":
        """Gives the state of a worktree that has no uncommitted work."""
        return cls(commit=commit, head=commit, vetted=commit, left_out=dict(left_out or {}))

    def is_within(self, other: "Snapshot") -> bool:
        """Whether going to `other` would give this state back."""
        has_all = all(_is_listed(path, other.left_out) for path in _movable(self))
        return has_all and (self.commit, self.head) == (other.commit, other.head)


async def take(git: Git, sorter: Sorter, tree: Worktree) -> Snapshot:
    """Changes neither the worktree nor its index."""
    head, survey = (await git("rev-parse", "HEAD")).text, await sorter.survey(git)
    start = Start.of(tree) if tree.is_private else Start(head, {})
    merging = await git.commit_of("MERGE_HEAD") if (tree.git_folder / "MERGE_HEAD").exists() else None
    inside_submodules = tuple(f"{path}/" for path in await submodules.present(git))
    work = [path for path in survey.work if not path.startswith(inside_submodules)]
    nested = dict.fromkeys((path for path in work if path.endswith("/")), LeftOutReason.REPOSITORY)
    files = head
    if changed := [path for path in work if path not in nested]:
        with tempfile.TemporaryDirectory() as folder:
            staging = git.given({"GIT_INDEX_FILE": str(Path(folder, "index"))})
            await staging("read-tree", head)
            files = await trees.stage(staging, changed)
    # The agent's stash and other branches would go with its git folder.
    refs = await git.refs("refs/heads", "refs/stash") if tree.is_private else {}
    others = {start.head, merging, *(one for name, one in refs.items() if start.refs.get(name) != one)}
    parents = [head, *sorted(filter(None, others - {head}))]
    commit = head if (files, parents) == (head, [head]) else await git.scratch_commit(files, *parents)
    left_out: dict[str, str] = {**survey.left_out, **nested}
    return Snapshot(commit=commit, head=head, vetted=start.head, merging=merging, left_out=left_out)


async def set_files(git: Git, tree: Worktree, present: Snapshot, target: Snapshot) -> None:
    """Gives the worktree and its index the target's files. Only those that differ are written."""
    changes = await trees.differences(git, present.commit, target.commit)
    # A file that was left out then, and has been committed since, stays.
    staying = {
        path: new
        for path, (_, new) in changes.items()
        if trees.is_absent(new) and _is_listed(path, _movable(target))
    }
    files = await trees.edited(git, present.commit, staying)
    await asyncio.to_thread(_put_away, tree, present, target, list(changes))
    await git("read-tree", "--reset", files)
    # Work outside a sparse checkout must be on the disk too, or it would count as deleted.
    await git("read-tree", "--reset", "-u", "--no-sparse-checkout", files, target.commit)
    await asyncio.to_thread(_bring_back, tree, target)
    for name in ("MERGE_HEAD", "MERGE_MSG", "MERGE_MODE"):
        (tree.git_folder / name).unlink(missing_ok=True)
    if target.merging:
        (tree.git_folder / "MERGE_HEAD").write_text(f"{target.merging}\n", "utf-8")


def _put_away(tree: Worktree, present: Snapshot, target: Snapshot, changed: list[str]) -> None:
    """Moves aside the left-out files that the target lacks, and those that git would write over."""
    kept = [path for path, reason in present.left_out.items() if reason not in NOT_KEPT]
    wanted, folders = _movable(target), tuple(path for path in kept if path.endswith("/"))
    later = [path for path in _movable(present) if not _is_listed(path, wanted)]
    in_the_way = [
        path for path in changed if path in kept or path.startswith(folders) or tree.is_copied(path)
    ]
    for path in (*later, *in_the_way):
        if os.path.lexists(source := tree.path / path) and not keeping.obstacle(tree.path, path):
            keeping.move_aside(source, tree.rewound, path)


def _bring_back(tree: Worktree, target: Snapshot) -> None:
    for path in _movable(target):
        source, place = tree.rewound / path, tree.path / path
        is_blocked = keeping.obstacle(tree.rewound, path) or keeping.obstacle(tree.path, path)
        if os.path.lexists(source) and not (is_blocked or os.path.lexists(place)):
            keeping.move_aside(source, tree.path, path)


def _movable(snapshot: Snapshot) -> list[str]:
    return [path for path, reason in snapshot.left_out.items() if reason not in _NEVER_MOVED]


def _is_listed(path: str, entries: Collection[str]) -> bool:
    """Whether the path is an entry, lies in one or holds one: a crowded folder is listed as a whole."""
    folder = f"{path.rstrip('/')}/"
    return any(
        folder.startswith(other := f"{entry.rstrip('/')}/") or other.startswith(folder) for entry in entries
    )
