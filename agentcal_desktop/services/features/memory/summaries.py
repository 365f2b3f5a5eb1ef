"""The task layer. A summary is made from its run whenever it is read; only the person's changes are stored."""

from sqlmodel import Session, col, func, select
from sqlmodel.sql.expression import Select

from agentcal_desktop.domain.memory import MemoryEntry, MemoryKind, Origin, summarize
from agentcal_desktop.domain.states import READ_ONLY_KINDS, Outcome, TaskKind
from agentcal_desktop.store.memory_tables import SummaryEditRow
from agentcal_desktop.store.tables import RunRow, TaskRow
from agentcal_desktop.store.task_queries import parent_ids

ID_PREFIX = "run-"
_EARLIER_RUNS = 3
_MOST_DEPENDENCIES = 20
_SEARCHED_RUNS = 1000

Summaries = Select[RunRow, str, str | None, SummaryEditRow]


def _all() -> Summaries:
    return (
        select(RunRow, col(TaskRow.title), col(TaskRow.project_id), SummaryEditRow)
        .join(TaskRow, col(TaskRow.id) == RunRow.task_id)
        .outerjoin(SummaryEditRow, col(SummaryEditRow.run_id) == RunRow.id)
        .where(
            col(RunRow.agent_id).is_not(None),
            col(RunRow.outcome).not_in([Outcome.USAGE_LIMITED, Outcome.COULD_NOT_START]),
            col(TaskRow.kind).not_in(READ_ONLY_KINDS),
        )
        .order_by(col(RunRow.ended_at).desc())
    )


def _entries(session: Session, wanted: Summaries) -> list[MemoryEntry]:
    return [
        MemoryEntry(
            id=ID_PREFIX + run.id,
            kind=MemoryKind.SUMMARY,
            text=(edit and edit.text) or summarize(run.outcome or "", run.result, run.error),
            enabled=edit.enabled if edit else True,
            origin=Origin.RUN,
            updated_at=run.ended_at or run.started_at,
            project_id=project_id,
            task_id=run.task_id,
            task_title=title,
        )
        for run, title, project_id, edit in session.exec(wanted)
    ]


def one(session: Session, entry_id: str) -> list[MemoryEntry]:
    return _entries(session, _all().where(RunRow.id == entry_id.removeprefix(ID_PREFIX)))


def latest(session: Session, task_id: str, count: int) -> list[MemoryEntry]:
    return _entries(session, _all().where(RunRow.task_id == task_id, ~col(RunRow.is_abandoned)).limit(count))


def recent(
    session: Session, project_id: str | None, words: list[str], limit: int
) -> tuple[list[MemoryEntry], int]:
    """Searches the last thousand runs' summaries. Gives the first `limit` that match, and the total."""
    last_runs = select(RunRow.id).order_by(col(RunRow.ended_at).desc()).limit(_SEARCHED_RUNS)
    wanted = _all().where(col(RunRow.id).in_(last_runs))
    if project_id:
        wanted = wanted.where(func.coalesce(TaskRow.project_id, "") == project_id)  # avoids the index
    text = func.coalesce(SummaryEditRow.text, RunRow.result, RunRow.error, "")
    for word in words:
        wanted = wanted.where(
            text.icontains(word, autoescape=True) | col(TaskRow.title).icontains(word, autoescape=True)
        )
    total = session.scalar(wanted.with_only_columns(func.count(col(RunRow.id))).order_by(None))
    return _entries(session, wanted.limit(limit)), total or 0


def handed_to(session: Session, task: TaskRow) -> list[MemoryEntry]:
    """Gives the summaries of the task's last runs, then of each dependency's last, except from other projects."""
    parents = parent_ids(session.connection(), task.id)
    if task.kind.is_member and not parents and task.parent_id:
        parents = parent_ids(session.connection(), task.parent_id)
    found = latest(session, task.id, _EARLIER_RUNS) or _of_pick(session, task.id)
    for parent in parents[:_MOST_DEPENDENCIES]:
        found += latest(session, parent, 1) or _of_last_stage(session, parent) or _of_pick(session, parent)
    return [entry for entry in found if entry.project_id in (None, task.project_id)]


def _of_pick(session: Session, contest_id: str) -> list[MemoryEntry]:
    picked = _all().where(TaskRow.parent_id == contest_id, TaskRow.picked_id == TaskRow.id)
    return _entries(session, picked.limit(1))


def _of_last_stage(session: Session, pipeline_id: str) -> list[MemoryEntry]:
    return _entries(
        session, _all().where(TaskRow.parent_id == pipeline_id, TaskRow.kind == TaskKind.STAGE).limit(1)
    )
