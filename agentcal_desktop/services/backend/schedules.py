"""The window's calls about schedules."""

from datetime import datetime

from agentcal_desktop.domain.schedules import ComingFiring, Schedule
from agentcal_desktop.services.backend.area import Area


class SchedulesArea(Area):
    async def all(self) -> list[Schedule]:
        return self._engine.schedules.all()

    async def firings_between(self, start: datetime, end: datetime) -> list[ComingFiring]:
        return self._engine.schedules.firings_between(start, end)
