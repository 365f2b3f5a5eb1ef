"""The window's calls about inbox."""

from agentcal_desktop.domain.records import InboxItem
from agentcal_desktop.services.backend.area import Area


class InboxArea(Area):
    async def answer(self, item_id: str, answer: str, comment: str | None = None) -> InboxItem:
        return self._engine.inbox.answer(item_id, answer, comment)
