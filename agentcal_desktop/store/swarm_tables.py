"""What ties tasks to the records of a swarm's registry."""

from datetime import datetime
from typing import Any

from sqlmodel import Field, SQLModel

from agentcal_desktop.store.tables import Json, utc_now


class SwarmLinkRow(SQLModel, table=True):
    """Links a task to a registry record. The row outlives its task, so that a deleted task does not come back."""

    __tablename__ = "swarm_link"

    project_id: str = Field(foreign_key="project.id", primary_key=True)
    key: str = Field(primary_key=True)
    task_id: str | None = Field(default=None, foreign_key="task.id", ondelete="SET NULL", index=True)
    superseded: bool = False  # the task was spawned again, as another record
    digest: str | None = None  # of the record as last read; None once the record has left the registry
    seen: dict[str, Any] = Field(default_factory=dict, sa_type=Json)  # the record's values as last read


class SwarmSpawnRow(SQLModel, table=True):
    """A call of the spawn script, from just before it until its record is found."""

    __tablename__ = "swarm_spawn"

    task_id: str = Field(foreign_key="task.id", ondelete="CASCADE", primary_key=True)
    project_id: str = Field(foreign_key="project.id")
    run_number: int
    printed: dict[str, str] = Field(default_factory=dict, sa_type=Json)
    succeeded: bool = False  # false too if the app stopped before it learned how the script ended
    called_at: datetime = Field(default_factory=utc_now)
    returned_at: datetime | None = None
    text: str
