"""Empties the outbox. Each channel has its own sender, so that a channel that is down delays no other."""

import asyncio
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING

from sqlmodel import Session, col, select

from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.domain.notifications import pause_after
from agentcal_desktop.domain.text import Text
from agentcal_desktop.services.features.notify.channels import (
    announce,
    channel_rows,
    courier_for,
    in_own_thread,
    secret_owner,
)
from agentcal_desktop.services.support.background import PAUSE_AFTER_ERROR, Background
from agentcal_desktop.services.support.secrets import Secrets
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.notification_tables import ChannelRow, OutboxRow
from agentcal_desktop.store.tables import utc_now

if TYPE_CHECKING:
    from agentcal_desktop.services.features.notify.courier import Courier


class Outbox:
    def __init__(self, store: Store, secrets: Secrets, background: Background) -> None:
        self._store = store
        self._secrets = secrets
        self._background = background
        self._busy: set[str] = set()
        self._couriers: dict[str, tuple[str, Courier]] = {}  # kept, as each paces its own messages
        self.wake = asyncio.Event()

    def start(self) -> None:
        self._background.repeat("Sending notifications", self._start_those_due, self.wake)

    def url_of(self, channel_id: str) -> str:
        return self._secrets.get(secret_owner(channel_id)).get("url", "")

    async def _start_those_due(self) -> datetime | None:
        later = []
        with self._store.read() as session:
            for channel in channel_rows(session):
                if (
                    channel.id in self._busy
                    or not channel.enabled
                    or not (notice := _first(session, channel))
                ):
                    continue
                if (due := max(notice.send_at, channel.retry_at or notice.send_at)) > utc_now():
                    later.append(due)
                else:
                    self._busy.add(channel.id)
                    self._background.spawn("Sending a notification", self._deliver(notice))
        return min(later, default=None)

    async def _deliver(self, notice: OutboxRow) -> None:
        try:
            await self._send_next_part(notice)
        except Exception as error:
            self._background.report("Sending a notification", error)
            await asyncio.sleep(PAUSE_AFTER_ERROR)
        self._busy.discard(notice.channel_id)
        self.wake.set()

    async def _send_next_part(self, notice: OutboxRow) -> None:
        try:
            courier = await self._courier(notice.channel_id)
        except Refusal:
            return self._failed(notice, Text("Its address is missing or unusable. Enter it again."))
        parts = await in_own_thread(partial(courier.parts, notice.title, notice.body))
        title, body = parts[min(notice.parts_sent, len(parts) - 1)]
        if failure := await in_own_thread(partial(courier.send, title, body, notice.topic)):
            return self._failed(notice, failure.text, failure.wait, failure.about_the_message)
        with self._store.write() as transaction:
            if row := transaction.session.get(OutboxRow, notice.id):
                row.parts_sent += 1
                if row.parts_sent >= len(parts):
                    transaction.session.delete(row)
                channel = transaction.session.get_one(ChannelRow, row.channel_id)
                channel.failures, channel.retry_at, channel.last_error = 0, None, None
                channel.last_sent_at = transaction.now
                announce(transaction, channel)
        return None

    async def _courier(self, channel_id: str) -> "Courier":
        url = self.url_of(channel_id)
        if channel_id not in self._couriers or self._couriers[channel_id][0] != url:
            self._couriers[channel_id] = url, await courier_for(url)
        return self._couriers[channel_id][1]

    def _failed(
        self, notice: OutboxRow, error: str, wait: timedelta | None = None, about_the_message: bool = False
    ) -> None:
        with self._store.write() as transaction:
            if (row := transaction.session.get(OutboxRow, notice.id)) is None:
                return  # its channel was deleted meanwhile
            channel = transaction.session.get_one(ChannelRow, row.channel_id)
            channel.failures, channel.last_error = channel.failures + 1, error
            channel.retry_at = transaction.now + max(wait or timedelta(), pause_after(channel.failures))
            if about_the_message:  # send this notice later, so that it blocks no other
                row.refusals += 1
                row.send_at = transaction.now + pause_after(row.refusals)
            announce(transaction, channel)


def _first(session: Session, channel: ChannelRow) -> OutboxRow | None:
    own = select(OutboxRow).where(OutboxRow.channel_id == channel.id)
    return session.exec(own.order_by(col(OutboxRow.send_at), col(OutboxRow.id)).limit(1)).first()
