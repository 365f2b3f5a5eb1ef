"""The sources in which work is found, and meeting notes."""

import asyncio

from agentcal_desktop.domain.forges import RemoteAddress
from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.sources import Scan, Source
from agentcal_desktop.services.backend.area import Area
from agentcal_desktop.services.features.sources.documents import notes_text
from agentcal_desktop.services.features.sources.inputs import NotesInput as NotesInput
from agentcal_desktop.services.features.sources.inputs import SourceInput as SourceInput


class SourcesArea(Area):
    async def all(self) -> list[Source]:
        return self._engine.sources.all()

    async def create(self, given: SourceInput) -> Source:
        return self._engine.sources.create(given)

    async def update(self, source_id: str, given: SourceInput) -> Source:
        return self._engine.sources.update(source_id, given)

    async def delete(self, source_id: str) -> None:
        self._engine.sources.delete(source_id)

    async def scan(self, source_id: str) -> Scan:
        return await self._engine.sources.scan(source_id)

    async def remote_of(self, project_id: str) -> RemoteAddress | None:
        """The repository on a forge that has the project's issues."""
        return await self._engine.sources.remote_of(project_id)

    async def notes_text(self, file_name: str, content: bytes) -> str:
        """The text of a Markdown, text or Word file that the window has read."""
        return await asyncio.to_thread(notes_text, file_name, content)

    async def add_notes(self, given: NotesInput) -> Task:
        """Gives the task that splits the notes into proposals."""
        return self._engine.sources.add_notes(given)
