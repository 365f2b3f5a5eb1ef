"""The window's calls about stats."""

from agentcal_desktop.domain.records import SystemStatus
from agentcal_desktop.services.backend.area import Area


class StatsArea(Area):
    async def status(self) -> SystemStatus:
        return self._engine.system.status()
