"""Statistics of finished work, and the system's present load."""

import asyncio

from agentcal_desktop.domain.records import SystemStatus
from agentcal_desktop.domain.statistics import Statistics
from agentcal_desktop.services.backend.area import Area


class StatsArea(Area):
    async def summary(self, days: int, project_id: str | None, first_weekday: int) -> Statistics:
        return await asyncio.to_thread(self._engine.stats.summary, days, project_id, first_weekday)

    async def status(self) -> SystemStatus:
        return self._engine.system.status()
