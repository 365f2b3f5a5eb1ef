"""/notifications"""

from agentcal_desktop.domain.notifications import Channel, Trial
from agentcal_desktop.services.api.routing import Call, Paging, Routes
from agentcal_desktop.services.features.notify.inputs import ChannelInput

route = Routes()


@route("GET", "/notifications/channels")
def list_channels(call: Call, query: Paging) -> list[Channel]:
    return call.page(call.engine.notifications.channels(), query)


@route("POST", "/notifications/channels", 201, needs_token=True)
async def create_channel(call: Call, body: ChannelInput) -> Channel:
    """A `url` is enough. It is never sent back."""
    return await call.engine.notifications.create(body, call.caller)


@route("GET", "/notifications/channels/{channel_id}")
def get_channel(call: Call, channel_id: str) -> Channel:
    return call.engine.notifications.get(channel_id)


@route("PUT", "/notifications/channels/{channel_id}", needs_token=True)
async def update_channel(call: Call, channel_id: str, body: ChannelInput) -> Channel:
    return await call.engine.notifications.update(channel_id, body, call.caller)


@route("DELETE", "/notifications/channels/{channel_id}", needs_token=True)
def delete_channel(call: Call, channel_id: str) -> None:
    """With what has not been sent to it yet."""
    call.engine.notifications.delete(channel_id, call.caller)


@route("POST", "/notifications/channels/{channel_id}/test", needs_token=True)
async def test_channel(call: Call, channel_id: str) -> Trial:
    """Sends a message now, and replies with what came of it."""
    return await call.engine.notifications.test(channel_id, call.caller)
