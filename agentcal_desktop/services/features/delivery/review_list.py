"""Lists the finished work that awaits a decision. Every method may be called from a worker thread."""

from collections.abc import Sequence

from sqlmodel import col, func, select

from agentcal_desktop.domain.landing import UNDECIDED
from agentcal_desktop.domain.review_list import Result, ReviewList, parents_first
from agentcal_desktop.services.core import Feature
from agentcal_desktop.store.landing_tables import MergeEntryRow
from agentcal_desktop.store.tables import ProjectRow, TaskRow

MOST_LISTED = 1000

# As `awaits_decision`, and without the work of removed projects, which cannot be merged.
_AWAITING = (
    col(TaskRow.landing).in_(UNDECIDED),
    col(TaskRow.archived_from).is_(None),
    col(TaskRow.project_id).not_in(select(ProjectRow.id).where(col(ProjectRow.removed))),
)
_COUNT = select(func.count()).select_from(TaskRow).where(*_AWAITING)


class ReviewLists(Feature):
    def count(self, project_id: str | None = None) -> int:
        with self.store.read() as session:
            return session.exec(
                _COUNT.where(TaskRow.project_id == project_id) if project_id else _COUNT
            ).one()

    def get(self, project_id: str | None = None, also: Sequence[str] = ()) -> ReviewList:
        """Gives the newest results. The tasks in `also` are included even if they have been decided."""
        in_project = [TaskRow.project_id == project_id] if project_id else []
        newest = select(TaskRow.id).where(*_AWAITING, *in_project).order_by(col(TaskRow.completed_at).desc())
        with self.store.read() as session:
            ids = list(session.exec(newest.limit(MOST_LISTED)))
            older = session.exec(_COUNT.where(*in_project)).one() - len(ids) if len(ids) == MOST_LISTED else 0
            queued = set(session.exec(select(MergeEntryRow.task_id)))
            projects = session.exec(select(ProjectRow.id).order_by(func.lower(ProjectRow.name))).all()
        place = {one: number for number, one in enumerate(projects)}
        tasks = self.core.tasks.many(dict.fromkeys([*also, *ids]))
        tasks = [task for task in tasks if project_id in (None, task.project_id)]
        tasks = parents_first(sorted(tasks, key=lambda task: task.completed_at or task.updated_at))
        verdicts = self.core.reviews.latest_verdicts([task.id for task in tasks])
        return ReviewList(
            results=[
                Result(task=task, verdicts=verdicts.get(task.id, []), is_queued=task.id in queued)
                for task in sorted(tasks, key=lambda task: place.get(task.project_id or "", len(place)))
            ],
            older=older,
        )
