"""What the table knows of its pipelines and contests: their members, their costs, and which are unfolded."""

from PySide6.QtCore import QObject, Signal

from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.domain.task_overviews import Group
from agentcal_desktop.models.jobs import Jobs, Loader
from agentcal_desktop.services.backend.tasks import TasksArea

_MOST_KEPT = 2000


class TaskGroups(QObject):
    """A group is read when its row is first shown. It keeps its old values until newer ones have been read."""

    read = Signal()

    def __init__(self, tasks: TasksArea, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._tasks, self._load = tasks, Loader(jobs, self)
        self.unfolded: set[str] = set()
        self._wanted: set[str] = set()
        self._is_reading = False
        self._query = TaskQuery()
        self._known: dict[str, Group] = {}
        self._fresh: set[str] = set()  # read, or being read, since the last change

    @property
    def is_current(self) -> bool:
        return not (self._wanted or self._is_reading)

    def get(self, group_id: str) -> Group | None:
        if group_id not in self._fresh:
            self._fresh.add(group_id)
            self._wanted.add(group_id)
            self._load(self._read_wanted)
        return self._known.get(group_id)

    def members_shown(self) -> dict[str, list[str]]:
        return {one: group.member_ids for one in self.unfolded if (group := self.get(one))}

    def outdate(self) -> None:
        self._fresh.clear()

    def take(self, query: TaskQuery, groups: dict[str, Group]) -> None:
        """Begins anew with groups that were read together with the table's order."""
        if query != self._query or len(self._known) > _MOST_KEPT:
            self._known = {}
        self._query, self._fresh = query, set(groups)
        self._known |= groups

    async def _read_wanted(self) -> None:
        query, ids = self._query, list(self._wanted)
        self._wanted.clear()
        self._is_reading = True
        try:
            groups = await self._tasks.groups(query, ids)
        finally:
            self._is_reading = False
        if query == self._query:
            self._known |= groups
            self.read.emit()
