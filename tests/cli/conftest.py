import asyncio
import json
import threading

import pytest
from click.testing import CliRunner

from agentcal_desktop.cli.main import main
from agentcal_desktop.services.api.server import ApiServer
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.instance.client import Client
from agentcal_desktop.services.instance.lock import Instance
from tests.support.agents import SCRIPTED, script
from tests.support.waiting import wait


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


@pytest.fixture
def filterable(running):
    """The ids of three tasks, by the one filter that finds each."""
    asks = {"title": "Asks", "description": script("print('Which one?')"), "project_id": None}
    asking = running("POST", "/tasks", asks)
    known = running("POST", "/tasks", {"title": "Known", "external_id": "J-1", "hold": True})
    nightly = {"name": "Nightly", "cron_expr": "@yearly", "description": script(""), "project_id": None}
    running("POST", f"/schedules/{running('POST', '/schedules', nightly)['id']}/run")
    wait(lambda: running("GET", "/inbox"))
    (firing,) = running("GET", "/tasks", q="Nightly")
    return {"needs_you": asking["id"], "external_id": known["id"], "schedule_id": firing["id"]}
