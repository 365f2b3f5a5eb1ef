"""What the inbox shows: what waits for the person, and what happened while they were away."""

from dataclasses import dataclass
from datetime import datetime

from agentcal_desktop.domain.records import InboxItem, Task


@dataclass(frozen=True, slots=True, kw_only=True)
class Digest:
    since: datetime
    completed: int
    failed: int
    stopped: int  # killed, and not among the failed
    pull_requests: int
    declined: int  # approvals that nobody was there to give
    tokens: int | None
    cost_usd: float | None
    cost_is_partial: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class InboxContents:
    items: list[InboxItem]  # open, the oldest first
    asking: dict[str, Task]  # the tasks of those items, by id
    unseen: list[Task]  # ended with nothing to land, and not yet seen
