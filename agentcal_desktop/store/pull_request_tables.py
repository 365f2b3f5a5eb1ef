"""Forges, and the pull requests that AgentCal follows."""

from datetime import datetime
from typing import Any

from sqlmodel import Field, SQLModel

from agentcal_desktop.store.tables import Json, message_column, new_id, utc_now


class ForgeRow(SQLModel, table=True):
    """A forge. Its token is in the secrets file."""

    __tablename__ = "forge"

    id: str = Field(default_factory=new_id, primary_key=True)
    kind: str
    api_url: str = Field(unique=True)
    created_at: datetime = Field(default_factory=utc_now)
    updated_at: datetime = Field(default_factory=utc_now)


class PullRow(SQLModel, table=True):
    """A task's latest pull request. Imported and swarm tasks have no row, whatever link they carry."""

    __tablename__ = "pull_request"

    task_id: str = Field(foreign_key="task.id", ondelete="CASCADE", primary_key=True)
    number: int | None = None
    url: str = ""
    state: str | None = None
    ended: list[int] = Field(default_factory=list, sa_type=Json)  # numbers that are never adopted again
    target: str = ""
    head: str | None = None  # the remote branch's commit, as last pushed or seen
    head_at: datetime = Field(default_factory=utc_now, index=True)
    shared: bool = False  # someone else has pushed to the branch, so its history is never rewritten
    parents_seen: list[str] = Field(default_factory=list, sa_type=Json)
    stacked_on: list[str] = Field(default_factory=list, sa_type=Json)
    follow_ups: int = 0
    sent: list[str] = Field(default_factory=list, sa_type=Json)  # causes that went to the agent
    asked: list[str] = Field(default_factory=list, sa_type=Json)  # causes that went to the person
    dismissed: list[str] = Field(default_factory=list, sa_type=Json)  # causes that the person dismissed
    has_ci: bool = False
    checks: list[dict[str, Any]] = Field(default_factory=list, sa_type=Json)
    draft: bool = False
    blocked: bool = False  # by the rules of the target branch
    queued_head: str | None = None  # the commit with which the pull request joined a merge queue
    conflicts: list[str] = Field(default_factory=list, sa_type=Json)
    changes_requested_by: list[str] = Field(default_factory=list, sa_type=Json)
    problem: str | None = message_column()
