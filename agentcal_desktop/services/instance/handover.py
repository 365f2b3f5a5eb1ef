"""What a launch does about the engine that already holds its home."""

import asyncio
import os
import signal
from contextlib import suppress

from agentcal_desktop.domain.errors import Conflict, Refusal
from agentcal_desktop.services.instance.client import Client
from agentcal_desktop.services.instance.lock import AlreadyRunning, Instance

_PATIENCE_SECONDS = 20


async def take_over(instance: Instance) -> None:
    """Asks the headless engine to stop, which leaves its runs going, and takes its place."""
    asked = False
    for _ in range(_PATIENCE_SECONDS * 20):
        try:
            return instance.acquire()
        except AlreadyRunning as other:
            if other.kind != "window" and other.pid and not asked:
                asked = True
                with suppress(OSError):
                    os.kill(other.pid, signal.SIGTERM)
        await asyncio.sleep(0.05)
    raise Conflict("The other engine did not stop. Stop it yourself, then start AgentCal again.")


async def acquire_or_raise_window(instance: Instance) -> None:
    """Raises `AlreadyRunning` if another engine holds the home; an open window is brought forward first."""
    home = instance.home
    for _ in range(_PATIENCE_SECONDS * 5):  # the other window may be starting, quitting or crashing
        try:
            return instance.acquire()
        except AlreadyRunning as other:
            if other.kind != "window" or await _raise_window(Client(home)):
                raise
        await asyncio.sleep(0.2)
    raise Conflict("AgentCal is already running on {root}, but its window does not answer.", root=home.root)


async def _raise_window(client: Client) -> bool:
    with suppress(Refusal):
        await asyncio.to_thread(client.call, "POST", "/system/raise")
        return True
    return False
