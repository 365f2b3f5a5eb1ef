"""The work that awaits a decision."""

import asyncio
from dataclasses import replace

from agentcal_desktop.domain.landing import MergeQueue
from agentcal_desktop.domain.review_list import Extent, ReviewList
from agentcal_desktop.services.backend.area import Area


class ReviewArea(Area):
    async def count(self, project_id: str | None = None) -> int:
        return self._engine.review_list.count(project_id)

    async def results(self, project_id: str | None, also: list[str]) -> ReviewList:
        """The tasks in `also` are included even if they have been decided."""
        return await asyncio.to_thread(self._engine.review_list.get, project_id, also)

    async def extent(self, task_id: str) -> Extent:
        extent = Extent.of(task_id, await self._engine.changes.diff(task_id))
        return replace(extent, overlap=await self.overlap(task_id))

    async def overlap(self, task_id: str) -> str | None:
        check = await self._engine.changes.check_merge(task_id)
        return check.reason if check.overlap else None

    async def read_commits(self, task_ids: list[str]) -> dict[str, str]:
        """The version of each task's work that the person last read."""
        return self._engine.review_list.read_commits(task_ids)

    async def mark_read(self, commits: dict[str, str]) -> None:
        if not self._engine.store.is_guest:  # a screenshot is not the person reading
            self._engine.review_list.mark_read(commits)

    async def merge_queue(self, project_id: str) -> MergeQueue:
        return await self._engine.merge_queue.get(project_id)
