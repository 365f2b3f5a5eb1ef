"""Notifications on a Linux desktop. Qt's need a tray, which GNOME lacks, and do not tell of a click.

`desktop-notifier` does not fit: it neither escapes a body nor tells whether the server reads markup, and it
cannot send the `desktop-entry` hint, by which a desktop knows the app.
"""

# mypy: disable-error-code="import-untyped"

import asyncio
import html
import logging
import os
from collections.abc import Callable
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, MatchRule, message_bus, new_method_call
from jeepney.io.asyncio import DBusRouter, open_dbus_connection
from jeepney.io.common import RouterClosed
from jeepney.wrappers import unwrap_msg

log = logging.getLogger(__name__)

_NAME = "org.freedesktop.Notifications"
_SERVER = DBusAddress("/org/freedesktop/Notifications", _NAME, _NAME)
_SIGNALS = MatchRule(type="signal", interface=_NAME, path=_SERVER.object_path)
# jeepney raises KeyError when the bus goes away while a call is being sent.
_FAILURES = (OSError, EOFError, KeyError, RuntimeError, ValueError, DBusErrorResponse, RouterClosed)
_PATIENCE_S = 5
_MOST_REMEMBERED = 200


class Notifications:
    def __init__(self) -> None:
        self._clicks: dict[int, Callable[[], object]] = {}
        self._router: asyncio.Future[DBusRouter | None] | None = None
        self._listener: asyncio.Task[None] | None = None

    async def show(self, summary: str, body: str, action: str, clicked: Callable[[], object]) -> bool:
        """Returns whether the desktop accepted the notification."""
        if "DBUS_SESSION_BUS_ADDRESS" not in os.environ:
            return False
        if self._router is None:
            self._router = asyncio.get_running_loop().create_future()
            self._listener = asyncio.create_task(self._listen(self._router))
        try:
            async with asyncio.timeout(_PATIENCE_S):
                if (router := await asyncio.shield(self._router)) is None:
                    return False
                if "body-markup" in await _call(router, "GetCapabilities"):
                    body = html.escape(body, quote=False)
                hints = {"desktop-entry": ("s", "agentcal")}
                fields = ("AgentCal", 0, "agentcal", summary, body, ["default", action], hints, -1)
                self._clicks[await _call(router, "Notify", "susssasa{sv}i", fields)] = clicked
        except _FAILURES as error:
            log.info("The desktop took no notification: %r", error)
            return False
        if len(self._clicks) > _MOST_REMEMBERED:
            del self._clicks[next(iter(self._clicks))]
        return True

    async def close(self) -> None:
        if self._listener:
            self._listener.cancel()
            await asyncio.wait([self._listener])

    async def _listen(self, connected: asyncio.Future[DBusRouter | None]) -> None:
        try:
            async with await open_dbus_connection() as connection, DBusRouter(connection) as router:
                await router.send_and_get_reply(message_bus.AddMatch(_SIGNALS))
                with router.filter(_SIGNALS, bufsize=100) as signals:
                    connected.set_result(router)
                    while True:
                        number, detail = (await signals.get()).body
                        if detail == "default" and number in self._clicks:
                            asyncio.get_running_loop().call_soon(self._clicks.pop(number))
        except _FAILURES as error:
            log.info("The session bus cannot be used: %r", error)
        finally:
            self._router = None
            if not connected.done():
                connected.set_result(None)


async def _call(router: DBusRouter, method: str, signature: str | None = None, body: Any = ()) -> Any:
    return unwrap_msg(await router.send_and_get_reply(new_method_call(_SERVER, method, signature, body)))[0]
