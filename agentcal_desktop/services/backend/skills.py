"""The library of skills."""

import asyncio

from agentcal_desktop.domain.skills import Skill, SkillFile, SkillPreview
from agentcal_desktop.services.backend.area import Area
from agentcal_desktop.services.features.skills.inputs import SkillSource as SkillSource


class SkillsArea(Area):
    async def names(self) -> list[str]:
        return self._engine.skills.names()

    async def all(self) -> list[Skill]:
        return await asyncio.to_thread(self._engine.skills.all)

    async def files(self, name: str) -> list[SkillFile]:
        return await asyncio.to_thread(self._engine.skills.files, name)

    async def preview(self, given: SkillSource) -> SkillPreview:
        return await self._engine.skills.preview(given)

    async def install(self, preview_id: str) -> Skill:
        return await self._engine.skills.install(preview_id)

    async def remove(self, name: str) -> None:
        await self._engine.skills.remove(name)
