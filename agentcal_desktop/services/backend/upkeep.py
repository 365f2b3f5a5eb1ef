"""Disk use, cleaning up and backups."""

from agentcal_desktop.domain.upkeep import Backup, CleanUp, DiskUse
from agentcal_desktop.services.backend.area import Area


class UpkeepArea(Area):
    async def home_folder(self) -> str:
        """Where the engine keeps its files, for display."""
        return str(self._engine.home.root)

    async def disk_use(self) -> DiskUse:
        return await self._engine.upkeep.disk_use()

    async def backups(self) -> list[Backup]:
        return self._engine.upkeep.backups()

    async def back_up(self) -> Backup:
        return await self._engine.upkeep.back_up()

    async def clean_up(self) -> CleanUp:
        return await self._engine.upkeep.clean_up()
