"""What the inbox shows: what waits for the person, and what happened since they last looked."""

from dataclasses import dataclass
from datetime import datetime

from agentcal_desktop.domain.records import InboxItem, Task


@dataclass(frozen=True, slots=True)
class Look:
    """The point in the event log up to which the person has seen the summary."""

    event_id: int
    at: datetime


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


@dataclass(frozen=True, slots=True, kw_only=True)
class InboxContents:
    items: list[InboxItem]  # open, the oldest first
    asking: dict[str, Task]  # the tasks of those items, by id
    unseen: list[Task]  # ended, and not yet seen
