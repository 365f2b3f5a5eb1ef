"""The parts of a task's diff. Each call answers for the work as it was when the given diff was listed."""

from contextlib import suppress

from agentcal_desktop.domain.diffs import ChangedFile, Commit, Diff, DiffProgress, FileDiff, Matches, Side
from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.services.backend.area import Area


class ViewingArea(Area):
    async def hunks(self, task_id: str, diff: Diff, files: list[ChangedFile]) -> list[FileDiff]:
        return await self._engine.viewing.hunks(task_id, diff, files)

    async def content(self, task_id: str, file: ChangedFile, side: Side) -> bytes:
        return await self._engine.viewing.content(task_id, file, side)

    async def search(self, task_id: str, diff: Diff, query: str) -> Matches:
        return await self._engine.viewing.search(task_id, diff, query)

    async def commits(self, task_id: str, whole: Diff) -> list[Commit]:
        return await self._engine.viewing.commits(task_id, whole)

    async def of_commit(self, task_id: str, whole: Diff, commit_id: str) -> Diff:
        return await self._engine.viewing.of_commit(task_id, whole, commit_id)

    async def since_last_look(self, task_id: str, whole: Diff) -> Diff:
        return await self._engine.viewing.since_last_look(task_id, whole)

    async def progress(self, task_id: str, whole: Diff) -> DiffProgress:
        return self._engine.viewing.progress(task_id, whole)

    async def seen_in_parents(self, task_id: str, whole: Diff) -> list[str]:
        return await self._engine.viewing.seen_in_parents(task_id, whole)

    async def mark_viewed(self, task_id: str, file: ChangedFile, is_viewed: bool) -> None:
        self._engine.viewing.mark_viewed(task_id, file, is_viewed)

    async def note_look(self, task_id: str, whole: Diff) -> None:
        with suppress(Refusal):  # the task is gone, or the home or the repository is read-only
            await self._engine.viewing.note_look(task_id, whole)
