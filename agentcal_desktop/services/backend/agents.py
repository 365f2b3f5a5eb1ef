"""The window's calls about agents."""

from agentcal_desktop.domain.records import Agent
from agentcal_desktop.services.backend.area import Area


class AgentsArea(Area):
    async def all(self) -> list[Agent]:
        return self._engine.agents.all()

    async def check(self, agent_id: str) -> Agent:
        return await self._engine.agents.check(agent_id)
