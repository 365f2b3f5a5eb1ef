"""A task's changes: reading them, landing them and putting them away."""

from contextlib import suppress

from agentcal_desktop.domain.delivery import DeliveryState, MergePreview
from agentcal_desktop.domain.diffs import Diff, MergeCheck, MergeMethod
from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.domain.landing import Landing, MergeReport
from agentcal_desktop.domain.records import Task
from agentcal_desktop.services.backend.area import Area
from agentcal_desktop.services.features.landing.inputs import CommentsInput as CommentsInput
from agentcal_desktop.services.features.landing.inputs import FilesInput, MergeAllInput, RevertInput


class ChangesArea(Area):
    async def diff(self, task_id: str) -> Diff:
        return await self._engine.changes.diff(task_id)

    async def send_comments(self, task_id: str, given: CommentsInput) -> Task:
        return self._engine.changes.send_comments(task_id, given)

    async def drop_files(self, task_id: str, paths: list[str], commits: dict[str, str]) -> Task:
        """Refused if the work holds anything but `commits`, as in `merge`."""
        given = FilesInput.parse({"paths": paths, "commits": commits})
        return await self._engine.file_edits.drop(task_id, given)

    async def restore_files(self, task_id: str, paths: list[str]) -> Task:
        return await self._engine.file_edits.restore(task_id, FilesInput.parse({"paths": paths}))

    async def take_in_files(self, task_id: str, paths: list[str]) -> Task:
        return await self._engine.file_edits.take_in(task_id, FilesInput.parse({"paths": paths}))

    async def delivery_state(self, task_id: str) -> DeliveryState:
        engine = self._engine
        task = engine.tasks.get(task_id)
        return DeliveryState(
            task=task,
            pull=engine.pull_requests.get(task_id),
            is_queued=engine.merge_queue.is_queued(task_id),
        )

    async def preview_merge(self, task_id: str) -> MergePreview:
        engine, queue = self._engine, None
        project_id = engine.tasks.get(task_id).project_id
        with suppress(Refusal):  # the project was removed
            queue = await engine.merge_queue.get(project_id or "")
        try:
            diff, check = await engine.changes.diff(task_id), await engine.changes.check_merge(task_id)
        except Refusal as refusal:
            diff, check = None, MergeCheck(possible=False, reason=str(refusal))
        ready = [queued.id for queued in queue.tasks if queued.landing is Landing.READY] if queue else []
        return MergePreview(diff=diff, check=check, queue=queue, ready=engine.tasks.many(ready))

    async def merge(
        self, task_id: str, method: MergeMethod | None, commits: dict[str, str], force: bool = False
    ) -> Task:
        """Refused if the work holds anything but `commits`, which are those of the diff that was shown."""
        return await self._engine.changes.merge(task_id, method, commits=commits, force=force)

    async def merge_all(self, project_id: str, task_ids: list[str], commits: dict[str, str]) -> MergeReport:
        """Each task is held to `commits`, as in `merge`."""
        given = MergeAllInput.parse({"task_ids": task_ids, "commits": commits})
        return await self._engine.changes.merge_all(project_id, given)

    async def cancel_merge(self, task_id: str) -> Task:
        """Takes back a merge or a revert that waits for its check."""
        return self._engine.merge_queue.cancel(task_id)

    async def rerun_failed_checks(self, project_id: str) -> None:
        await self._engine.merge_queue.check_again(project_id)

    async def refresh_pull_request(self, task_id: str) -> None:
        await self._engine.pull_requests.refresh(task_id)

    async def resolve_conflict(self, task_id: str) -> Task:
        return await self._engine.changes.resolve_conflict(task_id)

    async def decide_carried(self, task_id: str, keep: bool | None) -> Task:
        """None takes the last decision back."""
        return await self._engine.changes.decide_carried(task_id, keep)

    async def revert(self, task_id: str) -> Task:
        return await self._engine.merge_queue.revert(task_id, RevertInput())

    async def built_on(self, task_id: str) -> list[Task]:
        """The unmerged tasks that carry this task's work."""
        return self._engine.discards.dependents(task_id)

    async def discard(self, task_id: str) -> Task:
        return await self._engine.discards.discard(task_id)

    async def bring_back(self, task_id: str) -> Task:
        return await self._engine.discards.bring_back(task_id)
