"""The work that awaits a decision."""

import asyncio

from agentcal_desktop.domain.landing import MergeQueue
from agentcal_desktop.domain.review_list import ReviewList, Size
from agentcal_desktop.services.backend.area import Area


class ReviewArea(Area):
    async def count(self, project_id: str | None = None) -> int:
        return self._engine.review_list.count(project_id)

    async def results(self, project_id: str | None, also: list[str]) -> ReviewList:
        """The tasks in `also` are included even if they have been decided."""
        return await asyncio.to_thread(self._engine.review_list.get, project_id, also)

    async def size(self, task_id: str) -> Size:
        own = [file for file in (await self._engine.changes.diff(task_id)).files if file.task_id == task_id]
        return Size(len(own), sum(file.additions for file in own), sum(file.deletions for file in own))

    async def merge_queue(self, project_id: str) -> MergeQueue:
        return await self._engine.merge_queue.get(project_id)
