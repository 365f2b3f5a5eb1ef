"""The window's calls about logs."""

from agentcal_desktop.domain.records import LogLine
from agentcal_desktop.services.backend.area import Area


class LogsArea(Area):
    async def count(self, task_id: str) -> int:
        return self._engine.logs.count(task_id)

    async def read(self, task_id: str, after: int = 0, limit: int = 1000) -> list[LogLine]:
        return self._engine.logs.read(task_id, after, limit)
