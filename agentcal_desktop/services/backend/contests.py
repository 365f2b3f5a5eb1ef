"""Contests: their attempts, and the pick."""

from agentcal_desktop.domain.contests import Contest
from agentcal_desktop.domain.records import Task
from agentcal_desktop.services.backend.area import Area


class ContestsArea(Area):
    async def get(self, task_id: str) -> Contest:
        """By its own id, or that of one of its attempts."""
        return await self._engine.contests.get(task_id)

    async def pick(self, task_id: str, attempt_id: str, commits: dict[str, str] | None = None) -> Task:
        return await self._engine.contests.pick(task_id, attempt_id, commits)

    async def can_undo_pick(self, task_id: str) -> bool:
        return self._engine.contests.can_undo_pick(task_id)

    async def undo_pick(self, task_id: str) -> Task:
        return await self._engine.contests.undo_pick(task_id)
