import asyncio
import json
import threading

import pytest
from click.testing import CliRunner

from agentcal_desktop.cli.main import main
from agentcal_desktop.services.api.server import ApiServer
from agentcal_desktop.services.client import Client
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.instance import Instance
from tests.support.agents import SCRIPTED


class Cli:
    """Runs `agentcal` in this process, and checks its exit code."""

    def __init__(self, home):
        self.home = home

    def __call__(self, *arguments, code=0, **options):
        words = ["--home", str(self.home.root), *map(str, arguments)]
        result = CliRunner().invoke(main, words, catch_exceptions=False, **options)
        assert result.exit_code == code, result.output
        return result

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def add(self, *arguments, **options):
        return self("add", *arguments, **options).stdout.strip()


@pytest.fixture
def cli(home):
    return Cli(home)


@pytest.fixture
def running(home):
    """An engine on a thread of its own, with a scripted agent. Gives the function that calls its API."""
    up, stopping = threading.Event(), threading.Event()

    async def serve():
        engine = Engine(home)
        server = ApiServer(engine)
        await server.start(0)
        up.set()
        await asyncio.to_thread(stopping.wait)
        await server.stop()
        await engine.stop()

    instance = Instance(home, "headless")
    instance.acquire()
    thread = threading.Thread(target=lambda: asyncio.run(serve()))
    thread.start()
    try:
        assert up.wait(60)
        call = Client(home).call
        call("PUT", "/system/config", {"min_free_memory_mb": 0, "agent_memory_mb": 0, "keep_awake": False})
        call("POST", "/agents", {"name": "Script", "type": "command", "command": SCRIPTED})
        yield call
    finally:
        stopping.set()
        thread.join()
        instance.release()
