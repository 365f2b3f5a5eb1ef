"""The WebSocket: the event log and the runs' logs as they grow. A client that stops reading slows nobody."""

import asyncio
from collections import deque
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import WSCloseCode, web
from pydantic import Field
from pydantic_core import to_json

from agentcal_desktop.domain.events import LiveEvent
from agentcal_desktop.domain.records import Event
from agentcal_desktop.services.api.routing import Query
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.store import event_log

_LONGEST_BACKLOG = 50_000
_SECONDS_TO_READ = 10
_BATCH = 100


class StreamQuery(Query):
    after: int | None = Field(None, ge=0, le=1 << 62)


@dataclass
class _Lines:
    """A range of log lines to send. They are read only when sent, so that a backlog costs no memory."""

    task_id: str
    after: int
    last: int


class Stream:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._sockets: set[web.WebSocketResponse] = set()

    async def serve(self, request: web.Request) -> web.StreamResponse:
        after = StreamQuery.parse(request.query).after
        socket = web.WebSocketResponse(compress=False, timeout=1, max_msg_size=1 << 16)
        client = _Client(self._engine, socket, request)
        subscriptions = [self._engine.subscribe(client.hear), self._engine.logs.grew.add(client.hear_lines)]
        with self._engine.store.read() as session:
            latest = event_log.last_id(session)
        try:
            await socket.prepare(request)
            self._sockets.add(socket)
            sending = self._engine.background.spawn("Sending events", client.send_all(after, latest))
            try:
                async for _ in socket:
                    pass
            finally:
                sending.cancel()
        finally:
            self._sockets.discard(socket)
            for unsubscribe in subscriptions:
                unsubscribe()
        return socket

    async def close(self) -> None:
        await asyncio.gather(*(one.close(code=WSCloseCode.GOING_AWAY, drain=False) for one in self._sockets))


class _Client:
    def __init__(self, engine: Engine, socket: web.WebSocketResponse, request: web.Request) -> None:
        self._engine = engine
        self._socket = socket
        self._request = request
        self._backlog: deque[Event | _Lines] = deque()
        self._wake = asyncio.Event()

    def hear(self, events: list[LiveEvent]) -> None:
        self._backlog += events
        self._queued()

    def hear_lines(self, task_id: str, before: int, count: int) -> None:
        self._backlog.append(_Lines(task_id, before, count))
        self._queued()

    async def send_all(self, after: int | None, latest: int) -> None:
        try:
            while (
                after is not None
                and after < latest
                and (missed := await asyncio.to_thread(self._replay, after))
            ):
                await self._send([_message(event) for event in missed if event.id <= latest])
                after = missed[-1].id
            while True:
                await self._wake.wait()
                self._wake.clear()
                while self._backlog:
                    await self._send(self._take())
        except (TimeoutError, ConnectionError):
            pass
        finally:
            if not self._socket.closed:
                self._drop()

    def _queued(self) -> None:
        self._wake.set()
        if len(self._backlog) > _LONGEST_BACKLOG:
            self._backlog.clear()
            self._drop()

    def _drop(self) -> None:
        if transport := self._request.transport:
            transport.abort()

    def _replay(self, after: int) -> list[Event]:
        with self._engine.store.read() as session:
            return event_log.replay(session, self._engine.store.estimates, after, _BATCH)

    def _take(self) -> list[bytes]:
        first = self._backlog[0]
        if isinstance(first, Event):
            self._backlog.popleft()
            return [_message(first)]
        lines = []
        with suppress(FileNotFoundError):  # the task was deleted meanwhile
            lines = self._engine.logs.read(first.task_id, first.after, min(_BATCH, first.last - first.after))
        first.after += _BATCH
        if first.after >= first.last:
            self._backlog.popleft()
        return [
            to_json(
                {
                    "id": None,
                    "event": "log:append",
                    "data": {
                        "task_id": first.task_id,
                        "line": line.message,
                        "seq": line.seq,
                        "level": line.level,
                    },
                    "timestamp": line.timestamp,
                }
            )
            for line in lines
        ]

    async def _send(self, messages: list[bytes]) -> None:
        async with asyncio.timeout(_SECONDS_TO_READ):
            for message in messages:
                await self._socket.send_frame(message, web.WSMsgType.TEXT)
        await asyncio.sleep(0)


def _message(event: Event) -> bytes:
    return to_json({"id": event.id, "event": event.event, "data": event.data, "timestamp": event.timestamp})
