"""What decides whether, and how, a finished task's work can land."""

from dataclasses import dataclass

from agentcal_desktop.domain.diffs import Diff, MergeCheck
from agentcal_desktop.domain.forges import PullRequest
from agentcal_desktop.domain.landing import MergeQueue
from agentcal_desktop.domain.records import Task


@dataclass(frozen=True, slots=True, kw_only=True)
class DeliveryState:
    """What the engine has stored, which is quick to read."""

    task: Task
    pull: PullRequest | None = None
    is_queued: bool = False  # a merge or a revert of the task waits in the merge queue


@dataclass(frozen=True, slots=True, kw_only=True)
class MergePreview:
    """What git says a merge would do now."""

    diff: Diff | None  # None if git cannot be read, and `check` then says why
    check: MergeCheck
    queue: MergeQueue | None  # None if the project was removed
    ready: list[Task]  # the project's tasks that are ready, in the order in which they would land
