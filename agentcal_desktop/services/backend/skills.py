"""The window's calls about skills."""

from agentcal_desktop.services.backend.area import Area


class SkillsArea(Area):
    async def names(self) -> list[str]:
        return self._engine.skills.names()
