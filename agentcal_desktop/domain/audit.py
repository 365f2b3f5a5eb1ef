"""Who did what, and when."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Action(StrEnum):
    CREATED = "created"
    RELEASED = "released"  # told to start, or to try again
    STARTED = "started"
    COMMAND = "command"
    ASKED = "asked"
    APPROVED = "approved"
    REJECTED = "rejected"
    ANSWERED = "answered"
    REDIRECTED = "redirected"
    SENT_BACK = "sent_back"  # by a check, a review or a gate
    STOPPED = "stopped"
    PULL_REQUEST = "pull_request"
    MERGED = "merged"
    REVERTED = "reverted"
    DISCARDED = "discarded"
    BROUGHT_BACK = "brought_back"
    COMPLETED = "completed"
    FAILED = "failed"
    ARCHIVED = "archived"
    EDITED = "edited"
    DELETED = "deleted"
    CHANGED = "changed"  # anything but a task: settings, agents, projects, memory, ...


@dataclass(frozen=True, slots=True, kw_only=True)
class AuditQuery:
    q: str = ""  # every word must be in the actor, the task's title or the detail
    action: Action | None = None
    task_id: str | None = None
    project_id: str | None = None
    since: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class AuditEntry:
    timestamp: datetime
    actor: str  # window, cli, api, mcp, schedule, engine, ...; for a command, the agent's name
    action: Action
    task_id: str | None
    task_title: str | None
    project_id: str | None
    detail: str
    event: str | None = None  # None for a command, which comes from a run's log
    event_id: int | None = None
    run_number: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class AuditPage:
    """A page may be short, even empty, and still have a `next`: each looks for a limited time."""

    entries: list[AuditEntry]
    next: str | None
