"""Times a briefing over a large memory, and the audit over a million events: `python -m benchmarks.memory`."""

import asyncio
import json
import random
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from agentcal_desktop.domain.audit import Action, AuditQuery
from agentcal_desktop.home import Home
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.store.memory_tables import MemoryRow
from agentcal_desktop.store.tables import ProjectRow, RunRow, TaskRow, utc_now

EVENTS = 1_000_000


def sentence(chance: random.Random) -> str:
    return " ".join(f"word{chance.randrange(3000)}" for _ in range(20))


async def time_briefings(engine: Engine, task: TaskRow, entries: int) -> None:
    chance = random.Random(entries)
    with engine.store.write() as transaction:
        for number in range(entries // 2):
            text = sentence(chance)
            transaction.session.merge(MemoryRow(id=str(number), kind="lesson", origin="person", text=text))
            (engine.memory.folder(task.project_id or "") / f"{number}.md").write_text(sentence(chance))
    times = []
    for number in range(21):
        start = time.perf_counter()
        for briefing in filter(None, (hooks.briefing for hooks in engine.extensions.agent_hooks)):
            await briefing(task, RunRow(task_id=task.id, number=number, purpose="agent"))
        times.append((time.perf_counter() - start) * 1000)
    print(f"briefing, {entries} entries: first {times[0]:.1f} ms, median {statistics.median(times):.1f} ms")


def events(task_id: str) -> Iterator[tuple[str, str, str, str | None, str | None]]:
    kinds = [
        ("task:created", None, None),
        ("task:updated", json.dumps({"status": ["queued", "running"]}), None),
        *[("task:updated", json.dumps({"phase": ["setup", "agent"]}), None)] * 4,
        *[("run:updated", None, json.dumps({"run": {"result": "Done. " * 50}}))] * 3,
        ("task:completed", None, None),
    ]
    start = utc_now() - timedelta(seconds=EVENTS)
    for number in range(EVENTS):
        event, changes, data = kinds[number % len(kinds)]
        yield event, f"{start + timedelta(seconds=number):%Y-%m-%d %H:%M:%S.%f}", task_id, changes, data


def time_audit(engine: Engine, task: TaskRow) -> None:
    with closing(sqlite3.connect(engine.home.database)) as database, database:
        columns = "event, timestamp, task_id, changes, data, actor"
        database.executemany(
            f"INSERT INTO event ({columns}) VALUES (?, ?, ?, ?, ?, 'engine')", events(task.id)
        )
    audit = engine.audit
    audit.search(AuditQuery())
    searches = {
        "newest": AuditQuery(),
        "absent word": AuditQuery(q="zebra"),
        "merges": AuditQuery(action=Action.MERGED),
    }
    for name, query in searches.items():
        start = time.perf_counter()
        page = audit.search(query)
        first = time.perf_counter() - start
        while page.next and not page.entries:
            page = audit.search(query, page.next)
        print(f"audit, {name}: first page {first * 1000:.0f} ms, done in {time.perf_counter() - start:.2f} s")


async def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        engine = Engine(Home(Path(folder)))
        with engine.store.write() as transaction:
            transaction.session.add(project := ProjectRow(name="shop", path=folder, base_branch="main"))
            transaction.session.flush()
            task = transaction.add_task(TaskRow(title=sentence(random.Random(0)), project_id=project.id))
        for entries in (0, 50, 500):
            await time_briefings(engine, task, entries)
        time_audit(engine, task)
        await engine.stop()


if __name__ == "__main__":
    asyncio.run(main())
