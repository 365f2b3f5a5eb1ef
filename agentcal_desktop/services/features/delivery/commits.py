"""A task's diff, one commit at a time."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from agentcal_desktop.domain.diffs import Commit, Diff
from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.services.features.delivery import reading
from agentcal_desktop.services.git.checkouts import history
from agentcal_desktop.services.git.checkouts.worktree import Worktree
from agentcal_desktop.services.git.command import Git
from agentcal_desktop.store.tables import TaskRow

_MOST_COMMITS = 250
_LOG = (
    "log",
    "-z",
    "--topo-order",
    "--reverse",
    "--no-show-signature",
    "--encoding=UTF-8",
    f"-{_MOST_COMMITS}",
)


async def behind(git: Git, task: TaskRow, tree: Worktree, diff: Diff) -> list[Commit]:
    """Gives the commits that make up the diff, the oldest first."""
    if not (diff.base and diff.head):
        return []
    if task.merged_at and (merges := await history.known_merges(git, task.landed)):
        return [
            one for before, after in merges for one in await _log(git, "--no-merges", after, f"^{before}")
        ]
    tips = list(diff.commits.values()) or [diff.head]
    if diff.uncommitted:
        tips = [await reading.latest_commit(git, tree) or f"refs/heads/{tree.branch}"]
    dropped = [entry["commit"] for entry in task.carried or () if entry.get("kept") is False]
    return await _log(git.knowing_rewrites, "--ignore-missing", *tips, "--not", diff.base, *dropped)


async def _log(git: Git, *revisions: str) -> list[Commit]:
    output = await git(*_LOG, "--format=%H%x00%P%x00%ct%x00%an%x00%s", *revisions, "--")
    words = output.stdout.decode(errors="replace").split("\0")[:-1]
    return [
        Commit(id=id_, subject=subject, author=author, committed_at=_moment(seconds), parents=parents.split())
        for id_, parents, seconds, author, subject in zip(*(words[n::5] for n in range(5)), strict=False)
    ]


def _moment(seconds: str) -> datetime:
    with suppress(ValueError, OverflowError, OSError):  # whoever commits may write any date
        return datetime.fromtimestamp(int(seconds), UTC)
    return datetime.fromtimestamp(0, UTC)


async def changes_of(repository: Git, reader: Git, commit: Commit, whole: Diff, task_id: str) -> Diff:
    """Of a merge, gives what its author did beyond merging, such as resolving conflicts."""
    before = commit.parents[0] if commit.parents else (await repository("mktree")).text
    if len(commit.parents) == 2:
        with suppress(Conflict):  # the parents are unrelated, or still in the agent's private folder
            before, _ = await repository.merged_tree(*commit.parents)
    diff = await reading.compare(reader, before, commit.id, task_id, whole.base)
    return replace(diff, left_out=whole.left_out)
