"""Sources, and what they have found."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from agentcal_desktop.store.tables import Json, message_column, new_id, utc_now


class SourceRow(SQLModel, table=True):
    __tablename__ = "source"

    id: str = Field(default_factory=new_id, primary_key=True)
    project_id: str = Field(foreign_key="project.id")
    kind: str
    enabled: bool = True
    interval_min: int | None = None
    rule: str = "ask"
    agent_type: str | None = None
    url: str | None = None
    repository: str | None = None
    labels: list[str] = Field(default_factory=list, sa_type=Json)
    organization: str | None = None
    project: str | None = None
    min_events: int = 1
    folder: str | None = None
    last_scan_at: datetime | None = None
    last_error: str | None = message_column()
    last_created: int = 0
    limited_until: datetime | None = None  # the service asked not to be called before this
    created_at: datetime = Field(default_factory=utc_now)


class SeenRow(SQLModel, table=True):
    """An item that a source found. The row outlives its task and source, so that nothing is proposed twice."""

    __tablename__ = "seen"

    project_id: str = Field(foreign_key="project.id", primary_key=True)
    place: str = Field(primary_key=True)  # a repository, a Sentry project, or a file of notes
    key: str = Field(primary_key=True)
    task_id: str | None = Field(default=None, foreign_key="task.id", ondelete="SET NULL", index=True)
    withdrawn: bool = False  # the item was closed at its source
