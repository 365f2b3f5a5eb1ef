"""Searching and exporting the record of who did what."""

import asyncio
from collections.abc import AsyncIterator

from agentcal_desktop.domain.audit import AuditPage, AuditQuery
from agentcal_desktop.services.backend.area import Area


class AuditArea(Area):
    async def search(self, query: AuditQuery, cursor: str | None, limit: int) -> AuditPage:
        return await asyncio.to_thread(self._engine.audit.search, query, cursor, limit)

    async def export(self, query: AuditQuery) -> AsyncIterator[bytes]:
        """JSON Lines, in chunks of whole lines."""
        async for chunk in self._engine.audit.stream(query):
            yield chunk
