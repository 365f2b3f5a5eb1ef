"""`agentcal serve`: the engine and the API, with no Qt."""

import asyncio
import signal
import sys

from agentcal_desktop.home import Home
from agentcal_desktop.services.api.server import ApiServer
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.instance.lock import Instance
from agentcal_desktop.services.support.faults import explaining_faults
from agentcal_desktop.services.support.uncaught import reporting_uncaught


def serve_until_stopped(home: Home, port: int | None) -> None:
    instance = Instance(home, "headless")
    instance.acquire()
    try:
        with explaining_faults(home):
            asyncio.run(_serve(home, port))
    finally:
        instance.release()


async def _serve(home: Home, port: int | None) -> None:
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopping.set))
    engine = Engine(home)
    engine.subscribe_problems(lambda problem: print(problem, file=sys.stderr, flush=True))
    try:
        if home.is_demo:
            from agentcal_desktop.services.demo.home import prepare_demo

            await prepare_demo(engine)
        with reporting_uncaught(engine.background):
            await _answer_until(stopping, engine, port)
    finally:
        await engine.stop()


async def _answer_until(stopping: asyncio.Event, engine: Engine, port: int | None) -> None:
    server = ApiServer(engine)
    await server.start(port)
    try:
        print(server.notice or f"AgentCal is serving {engine.home.root} at {server.url}", flush=True)
        await stopping.wait()
    finally:
        await server.stop()
