"""What the tests of faults share."""

import sqlite3
from contextlib import closing

from agentcal_desktop.services.execution import lifecycle
from agentcal_desktop.services.support import background
from agentcal_desktop.services.support.inputs import ConfigInput
from tests.support.agents import add_task, scripted_agent
from tests.support.waiting import logs


async def start_listening(engine, monkeypatch):
    """Starts it with an agent, and no pauses before trying again. Gives the list of the problems it shows."""
    for module in (background, lifecycle):
        monkeypatch.setattr(module, "PAUSE_AFTER_ERROR", 0.05)
    problems = []
    engine.subscribe_problems(problems.append)
    quick = {"retry_backoff_seconds": 0, "min_free_memory_mb": 0, "agent_memory_mb": 0}
    engine.settings.update(ConfigInput.parse(quick))
    scripted_agent(engine)
    await engine.start()
    return problems


def new_task(engine, code="", **fields):
    """In the project if there is one, or else in a scratch folder."""
    return add_task(engine, code, project_id=next((one.id for one in engine.projects.all()), None), **fields)


async def held_task(engine, gate, then="print('done')"):
    """A task whose agent is running, and goes on once the file `gate` exists."""
    task = new_task(engine, f"print('up'); wait_for('{gate}'); {then}")
    await logs(engine, task, "up")
    return engine.tasks.get(task.id)


def outcomes(engine, task):
    return [run.outcome for run in engine.tasks.runs(task.id)]


def damage_table(home, table):
    """Overwrites the table's first page, which lies in the middle of the file."""
    with closing(sqlite3.connect(home.database, timeout=30)) as database:
        assert database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0
        [page] = database.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table]).fetchone()
        [size] = database.execute("PRAGMA page_size").fetchone()
        with database:  # a write from outside makes the engine's connections drop the pages that they hold
            database.execute("INSERT OR REPLACE INTO setting (key, value) VALUES ('touched', ?)", [page])
    with home.database.open("rb+") as file:
        file.seek((page - 1) * size)
        file.write(b"\xa5" * size)
