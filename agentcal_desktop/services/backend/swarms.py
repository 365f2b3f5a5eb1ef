"""A project's swarm: finding it, its state, its scripts and its tmux sessions."""

from typing import Literal

from agentcal_desktop.domain.swarms import SwarmState
from agentcal_desktop.services.backend.area import Area


class SwarmsArea(Area):
    async def find_in(self, repository: str) -> str | None:
        return self._engine.swarms.find_in(repository)

    async def state(self, project_id: str) -> SwarmState:
        return self._engine.swarms.state(project_id)

    async def ask(self, project_id: str, action: Literal["status", "cleanup"]) -> str:
        """Runs the script, and gives what it printed."""
        return await self._engine.swarms.ask(project_id, action)

    async def attach(self, task_id: str) -> None:
        """Opens a terminal on the task's tmux session."""
        await self._engine.swarms.attach(task_id)
