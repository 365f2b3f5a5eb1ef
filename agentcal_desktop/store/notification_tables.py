"""Notification channels, and what has yet to be sent to them."""

from datetime import datetime

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from agentcal_desktop.store.tables import Json, message_column, new_id, utc_now


class ChannelRow(SQLModel, table=True):
    """A notification channel. Its URL is in the secrets file."""

    __tablename__ = "channel"

    id: str = Field(default_factory=new_id, primary_key=True)
    name: str = Field(unique=True)
    service: str
    events: list[str] = Field(default_factory=list, sa_type=Json)
    enabled: bool = True
    failures: int = 0  # in a row
    retry_at: datetime | None = None
    last_error: str | None = message_column()
    last_sent_at: datetime | None = None
    created_at: datetime = Field(default_factory=utc_now)
    updated_at: datetime = Field(default_factory=utc_now)


class OutboxRow(SQLModel, table=True):
    __tablename__ = "outbox"
    __table_args__ = (Index(None, "channel_id", "send_at"), {"sqlite_autoincrement": True})

    id: int | None = Field(default=None, primary_key=True)
    channel_id: str = Field(foreign_key="channel.id", ondelete="CASCADE")
    send_at: datetime
    parts_sent: int = 0
    refusals: int = 0
    topic: str
    title: str
    body: str
