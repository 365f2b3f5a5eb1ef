"""The window's calls about notifications."""

from agentcal_desktop.domain.notifications import Channel
from agentcal_desktop.services.backend.area import Area


class NotificationsArea(Area):
    async def channels(self) -> list[Channel]:
        return self._engine.notifications.channels()
