"""The entries that agents are reminded of, and which of them each run was told."""

import asyncio

from agentcal_desktop.domain.memory import Layer, MemoryEntry, MemoryUse
from agentcal_desktop.services.backend.area import Area
from agentcal_desktop.services.features.memory.inputs import MemoryChange as MemoryChange
from agentcal_desktop.services.features.memory.inputs import MemoryInput as MemoryInput


class MemoryArea(Area):
    async def find(
        self, limits: dict[Layer, int], project_id: str | None, words: str
    ) -> dict[Layer, tuple[list[MemoryEntry], int]]:
        """For each layer named: its first matches, and how many match in all."""
        memory = self._engine.memory
        return await asyncio.to_thread(
            lambda: {layer: memory.find(layer, project_id, words, limit) for layer, limit in limits.items()}
        )

    async def get(self, entry_id: str) -> MemoryEntry:
        return self._engine.memory.get(entry_id)

    async def create(self, given: MemoryInput) -> MemoryEntry:
        return self._engine.memory.create(given)

    async def update(self, entry_id: str, given: MemoryChange) -> MemoryEntry:
        return self._engine.memory.update(entry_id, given)

    async def delete(self, entry_id: str) -> None:
        self._engine.memory.delete(entry_id)

    async def folder(self, project_id: str) -> str:
        """Where the project's Markdown files are."""
        return str(self._engine.memory.folder(project_id))

    async def was_used(self, task_id: str) -> bool:
        return self._engine.memory.was_used(task_id)

    async def used(self, task_id: str) -> list[MemoryUse]:
        return self._engine.memory.used(task_id)
