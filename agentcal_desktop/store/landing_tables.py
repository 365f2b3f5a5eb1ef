"""The verdicts of projects' checks, and their merge queues."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from agentcal_desktop.store.tables import Json, utc_now


class CheckVerdictRow(SQLModel, table=True):
    """How a project's check ended on one tree, in a clean checkout."""

    __tablename__ = "check_verdict"

    project_id: str = Field(foreign_key="project.id", primary_key=True)
    recipe: str = Field(primary_key=True)  # a digest of the project's settings that affect the check
    tree: str = Field(primary_key=True)
    succeeded: bool
    changed: list[str] = Field(default_factory=list, sa_type=Json)  # tracked files that the check rewrote
    written: list[str] = Field(default_factory=list, sa_type=Json)  # new files that git does not ignore
    confined: bool = False
    needs: list[dict[str, str]] = Field(default_factory=list, sa_type=Json)  # refused by the sandbox
    created_at: datetime = Field(default_factory=utc_now, index=True)
    output: str = ""


class MergeEntryRow(SQLModel, table=True):
    """A request to merge or revert a task. The transaction that records the outcome deletes the row."""

    __tablename__ = "merge_entry"

    task_id: str = Field(foreign_key="task.id", ondelete="CASCADE", primary_key=True)
    project_id: str = Field(foreign_key="project.id")
    branch: str  # the base branch at the time of the request
    revert: bool = False
    method: str = "merge"
    force: bool = False
    actor: str
    # The commit of each task that may land for this request, by task id: its own, and its parents'.
    commits: dict[str, str] = Field(default_factory=dict, sa_type=Json)
    message: str | None = None
    # Written just before the base moves: by task id, the base's commits before and after that task's work.
    moves: dict[str, list[str]] | None = Field(default=None, sa_type=Json)
    created_at: datetime = Field(default_factory=utc_now)


class ViewedFileRow(SQLModel, table=True):
    """A file of a task's diff that the person marked as viewed. The mark holds for one version of its change."""

    __tablename__ = "viewed_file"

    task_id: str = Field(foreign_key="task.id", ondelete="CASCADE", primary_key=True)
    path: str = Field(primary_key=True)
    version: str


class LookRow(SQLModel, table=True):
    """A version of a task's work that was on the screen. A task keeps its last two."""

    __tablename__ = "diff_look"

    id: int | None = Field(default=None, primary_key=True)
    task_id: str = Field(foreign_key="task.id", ondelete="CASCADE", index=True)
    version: str
    base: str
    head: str
    shown_at: datetime = Field(default_factory=utc_now)
