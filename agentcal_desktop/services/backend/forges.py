"""The git hosts on which pull requests are opened."""

from agentcal_desktop.domain.forges import Forge, ForgeTrial
from agentcal_desktop.services.backend.area import Area
from agentcal_desktop.services.features.forges.inputs import ForgeInput as ForgeInput


class ForgesArea(Area):
    async def all(self) -> list[Forge]:
        return self._engine.forges.all()

    async def create(self, given: ForgeInput) -> Forge:
        return self._engine.forges.create(given)

    async def update(self, forge_id: str, given: ForgeInput) -> Forge:
        return self._engine.forges.update(forge_id, given)

    async def delete(self, forge_id: str) -> None:
        self._engine.forges.delete(forge_id)

    async def test(self, forge_id: str) -> ForgeTrial:
        return await self._engine.forges.test(forge_id)
