"""The chat and webhook channels that notifications go to."""

from agentcal_desktop.domain.notifications import Channel, Trial
from agentcal_desktop.services.backend.area import Area
from agentcal_desktop.services.features.notify.inputs import ChannelInput as ChannelInput


class NotificationsArea(Area):
    async def channels(self) -> list[Channel]:
        return self._engine.notifications.channels()

    async def create(self, given: ChannelInput) -> Channel:
        return await self._engine.notifications.create(given)

    async def update(self, channel_id: str, given: ChannelInput) -> Channel:
        return await self._engine.notifications.update(channel_id, given)

    async def delete(self, channel_id: str) -> None:
        self._engine.notifications.delete(channel_id)

    async def test(self, channel_id: str) -> Trial:
        return await self._engine.notifications.test(channel_id)
