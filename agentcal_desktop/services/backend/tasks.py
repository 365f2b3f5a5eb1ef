"""Reading tasks, and acting on them."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

from agentcal_desktop.domain.forecast import Forecast
from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.domain.records import Event, Message, Run, Task, Verdict
from agentcal_desktop.domain.states import MessageMode
from agentcal_desktop.services.backend.area import Area
from agentcal_desktop.services.support.inputs import TaskInput as TaskInput


class TasksArea(Area):
    async def get(self, task_id: str) -> Task:
        return self._engine.tasks.get(task_id)

    async def many(self, task_ids: Sequence[str]) -> list[Task]:
        """In the order given, without those that do not exist."""
        return self._engine.tasks.many(task_ids)

    async def find(self, query: TaskQuery) -> tuple[list[Task], int]:
        """One page, and how many match in all."""
        return await asyncio.to_thread(self._engine.tasks.find, query)

    async def matching(self, query: TaskQuery) -> list[Task]:
        return await asyncio.to_thread(self._engine.tasks.matching, query)

    async def matching_ids(self, query: TaskQuery) -> list[str]:
        return await asyncio.to_thread(self._engine.tasks.matching_ids, query)

    async def between(self, start: datetime, end: datetime) -> list[Task]:
        return await asyncio.to_thread(self._engine.tasks.between, start, end)

    async def active(self) -> list[Task]:
        return self._engine.tasks.active()

    async def dependents(self, task_id: str) -> list[Task]:
        return self._engine.tasks.dependents(task_id)

    async def history(self, task_id: str) -> list[Event]:
        return self._engine.tasks.history(task_id)

    async def runs(self, task_id: str) -> list[Run]:
        return self._engine.tasks.runs(task_id)

    async def messages(self, task_id: str) -> list[Message]:
        return self._engine.tasks.messages(task_id)

    async def verdicts(self, task_id: str) -> list[Verdict]:
        return self._engine.reviews.verdicts(task_id)

    async def forecast(self) -> Forecast:
        return self._engine.scheduler.forecast()

    async def create(self, given: TaskInput) -> Task:
        return self._engine.tasks.create(given)

    async def update(self, task_id: str, given: TaskInput) -> Task:
        return self._engine.tasks.update(task_id, given)

    async def spawn(self, task_id: str) -> Task:
        return self._engine.tasks.spawn(task_id)

    async def hold(self, task_id: str) -> Task:
        return self._engine.tasks.hold(task_id)

    async def retry(self, task_id: str) -> Task:
        return self._engine.tasks.retry(task_id)

    async def archive(self, task_id: str) -> Task:
        return self._engine.tasks.archive(task_id)

    async def restore(self, task_id: str) -> Task:
        return self._engine.tasks.restore(task_id)

    async def kill(self, task_id: str) -> Task:
        return await self._engine.tasks.kill(task_id)

    async def delete(self, task_id: str) -> None:
        await self._engine.tasks.delete(task_id)

    async def redirect(self, task_id: str, text: str, mode: MessageMode = MessageMode.NOW) -> Task:
        return self._engine.tasks.redirect(task_id, text, mode=mode)

    async def revise(self, task_id: str, text: str) -> Task:
        return self._engine.tasks.revise(task_id, text)

    async def acted_on(self, task_id: str) -> Task:
        """Raises if a swarm's script failed at what was just asked."""
        return await self._engine.tasks.acted_on(task_id)

    async def mark_seen(self, task_ids: Sequence[str]) -> None:
        self._engine.tasks.mark_seen(task_ids)
