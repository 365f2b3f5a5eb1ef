"""Measurements inside the real window, with its engine and server: `python -m benchmarks.in_window HOME WHAT`."""

import asyncio
import json
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import psutil
from PySide6.QtCore import QEvent, QObject, Qt, QTimer

from agentcal_desktop.app.application import preferences
from agentcal_desktop.app.opening import api_behind, engine_behind, painted, run_with_qt
from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.domain.states import Outcome, Purpose
from agentcal_desktop.home import Home
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.support.inputs import AgentInput, ConfigInput, ProjectInput, TaskInput
from agentcal_desktop.store.tables import RunRow, utc_now
from agentcal_desktop.views.shell.pages import PAGES
from agentcal_desktop.views.shell.window import MainWindow
from agentcal_desktop.views.theme import Theme

Figures = dict[str, float]

# Its prompt is a count of lines and a rate. Each line is the time at which it was printed.
TICKER = """
import sys, time
count, rate = map(int, sys.stdin.readline().split())
began = time.time()
for n in range(count):
    time.sleep(max(0, began + n / rate - time.time()))
    print(time.time(), flush=True)
time.sleep(1 / rate)
"""
# Prints the delay of each log line that the WebSocket brings, until its stdin is closed.
LISTENER = """
import asyncio, sys, time, aiohttp
async def listen(socket):
    async for message in socket:
        if (event := message.json())["event"] == "log:append":
            print(time.time() - float(event["data"]["line"]))
async def main():
    async with aiohttp.ClientSession() as session, session.ws_connect(sys.argv[1] + "/ws") as socket:
        print("ready", file=sys.stderr, flush=True)
        listening = asyncio.create_task(listen(socket))
        await asyncio.to_thread(sys.stdin.read)
asyncio.run(main())
"""


class Bench:
    def __init__(self, window: MainWindow, engine: Engine, url: str) -> None:
        self.window, self.url = window, url
        self.context, self.engine = window.context, engine
        self.engine.settings.update(ConfigInput.parse({"max_concurrent_agents": 20, "agent_memory_mb": 0}))
        ticker = {
            "name": "Ticker",
            "type": "command",
            "command": [sys.executable, "-S", "-c", TICKER],
            "slots": 20,
        }
        self.agent_id = self.engine.agents.create(AgentInput.parse(ticker)).id

    def add(self, title: str, **fields: Any) -> str:
        given = {"title": title, "agent_id": self.agent_id, "project_id": None} | fields
        return self.engine.tasks.create(TaskInput.parse(given)).id

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await asyncio.sleep(0.1)

    async def done(self) -> None:
        await self.until(lambda: not self.engine.scheduler.jobs())

    async def shown(self, action: Callable[[], object]) -> float:
        """From an action until what it asked for is on the screen, in ms."""
        await asyncio.sleep(0.3)
        began = time.perf_counter()
        action()
        await asyncio.sleep(0)
        await self.context.settled()
        await painted(self.window)
        return (time.perf_counter() - began) * 1000

    async def idle(self) -> Figures:
        task_id = self.add("2 1")
        await self.until(lambda: self.engine.logs.count(task_id))
        state = self.engine.logs.folder(task_id, 1).read_state()
        runner = psutil.Process(state.pid if state else None).memory_info().rss
        await self.done()
        await asyncio.sleep(5)
        before = time.process_time()
        await asyncio.sleep(30)
        own = psutil.Process().memory_info().rss
        return {
            "idle_cpu": (time.process_time() - before) / 30 * 100,
            "idle_mb": own / 2**20,
            "runner_mb": runner / 2**20,
        }

    async def pages(self) -> Figures:
        calendar: Any = self.window.page
        days = [date.today() - timedelta(weeks=back) for back in range(1, 10)]  # noqa: DTZ011
        weeks = [await self._turn_week(calendar, day) for day in days]
        names = [page.name for page in (*PAGES[1:], PAGES[0])]
        first, *later = [
            [await self.shown(lambda name=name: self.window.show_page(name)) for name in names]  # type: ignore[misc]
            for _ in range(4)
        ]
        slowest = max(map(median, zip(*later, strict=True)))
        log = median([await self._open_long_log() for _ in range(5)])
        return {"week": median(weeks), "page": slowest, "first_visit": max(first), "log": log}

    async def _turn_week(self, calendar: Any, day: date) -> float:
        """Until the first paint after the week has been read. `shown` would have the week painted twice."""
        await asyncio.sleep(0.3)
        done, once = asyncio.Event(), Qt.ConnectionType.SingleShotConnection

        def await_paint() -> None:
            self.window.painted.connect(done.set, once)
            self.window.update()

        calendar.model.modelReset.connect(await_paint, once)
        began = time.perf_counter()
        calendar.show_day(day)
        await done.wait()
        return (time.perf_counter() - began) * 1000

    def _add_turns(self, turns: int, lines: int) -> str:
        """A held task whose turns each logged so many lines, one in fifty of them a tool call."""
        task_id = self.add("A long log", hold=True)
        output = '{"kind":"output","at":%.3f,"text":"A line of output, number %d"}\n'
        call = '{"kind":"tool","at":%.3f,"text":"pytest -k case_%d","tool":"run"}\n'
        result = "Changed **two** files.\n\n| File | Why |\n|---|---|\n| `a.py` | a fault |\n\n- One\n- Two"
        with self.engine.store.write() as transaction:
            for turn in range(1, turns + 1):
                ended = {"outcome": Outcome.SUCCEEDED, "ended_at": utc_now(), "result": result}
                transaction.session.add(RunRow(task_id=task_id, number=turn, purpose=Purpose.AGENT, **ended))
                events = self.engine.logs.folder(task_id, turn).events_path
                events.parent.mkdir(parents=True)
                with events.open("w") as file:
                    file.writelines(
                        (output if n % 50 else call) % (time.time(), n) for n in range(1, lines + 1)
                    )
        return task_id

    async def conversation(self) -> Figures:
        """Each task is opened from the panel at rest on another, and has never been read before."""
        figures = {}
        for name, turns, lines in (("short", 2, 500), ("turns", 200, 500), ("lines", 1, 1_000_000)):
            times = []
            for task_id in [self._add_turns(turns, lines) for _ in range(3)]:
                await self.shown(lambda: self.context.open_task(self.add("Another", hold=True)))
                times.append(await self.shown(partial(self.context.open_task, task_id)))
            figures[name] = median(times)
        assert self.window.panel
        reopen = partial(self.window.panel.show_task, task_id)
        return figures | {"again": median([await self.shown(reopen) for _ in range(3)])}

    async def _open_long_log(self) -> float:
        """From the panel at rest on another task, until it is painted with a log never read before."""
        task_id = self._add_turns(1, 1_000_000)
        await self.shown(lambda: self.context.open_task(self.add("Another", hold=True)))
        await asyncio.sleep(1)
        assert self.window.panel
        self.window.panel.activity.open(self.window.panel.activity.log)
        has_rows = asyncio.Event()
        self.window.panel.activity.log.model.rowsInserted.connect(
            has_rows.set, Qt.ConnectionType.SingleShotConnection
        )
        began = time.perf_counter()
        self.context.open_task(task_id)
        await has_rows.wait()
        await painted(self.window)
        return (time.perf_counter() - began) * 1000

    async def output(self) -> Figures:
        from agentcal_desktop.views.task_panel.log_table import LogTable

        listener = await self._listen()
        task_id, delays, logs = self.add("300 50"), [], self.engine.logs
        self.context.open_task(task_id)
        assert self.window.panel
        self.window.panel.activity.open(self.window.panel.activity.log)
        table = self.window.findChildren(LogTable)[0]

        class Watcher(QObject):
            def eventFilter(self, watched: QObject, event: QEvent) -> bool:
                if event.type() == QEvent.Type.Paint:
                    new = logs.read(task_id, len(delays), max(0, table.model().rowCount() - len(delays)))
                    delays.extend(time.time() - float(line.message) for line in new)
                return False

        table.viewport().installEventFilter(Watcher(table))
        await self.done()
        return {"to_window": _p95(delays), "to_socket": _p95(await self._heard(listener))}

    async def flood(self) -> Figures:
        listener = await self._listen()
        tasks = [self.add("4000 200") for _ in range(20)]
        self.context.open_task(tasks[0])
        await self.until(lambda: all(map(self.engine.logs.count, tasks)))
        pause = await longest_pause(lambda: self.engine.logs.count(tasks[0]) >= 3800)
        ending = await longest_pause(lambda: not self.engine.scheduler.jobs())
        return {"pause": pause, "ending_pause": ending, "lost": 80_000 - len(await self._heard(listener))}

    async def swarm(self) -> Figures:
        folder, now = self.engine.home.root / "swarm", time.time()
        folder.mkdir()
        ends = {f"task-{number}": round((now - number * 3000) * 1000) for number in range(10_000)}
        records = [
            {"id": name, "status": "done", "agent": "codex", "startedAt": end - 900_000, "completedAt": end}
            for name, end in ends.items()
        ]
        project_id = await self._add_project(swarm_dir=str(folder))
        figures = {}
        for reading in ("first", "later"):
            records[0]["description"] = f"As of the {reading} reading"
            (folder / "active-tasks.json").write_text(json.dumps(records))
            began, syncing = time.perf_counter(), asyncio.create_task(self.engine.swarms.sync())
            figures[f"{reading}_pause"] = await longest_pause(syncing.done)
            figures[reading] = time.perf_counter() - began
        assert self.engine.tasks.find(TaskQuery(project_id=project_id, limit=1))[1] == len(records)
        return figures

    async def _add_project(self, **fields: Any) -> str:
        repository = self.engine.home.root / "repository"
        subprocess.run(["git", "init", "-q", repository], check=True)
        for number in range(200):
            (repository / f"{number}.txt").write_text("text\n" * 100)
        git = ["git", "-C", str(repository), "-c", "user.name=Bench", "-c", "user.email=bench@example.test"]
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-qm", "Start"], check=True)
        return (await self.engine.projects.create(ProjectInput.parse({"path": str(repository)} | fields))).id

    async def chain(self) -> Figures:
        project_id = await self._add_project()
        tasks: list[str] = []
        for _ in range(12):
            tasks.append(self.add("1 2", project_id=project_id, depends_on=tasks[-1:]))
        await self.done()
        ends = [task.completed_at.timestamp() for task in self.engine.tasks.many(tasks) if task.completed_at]
        starts = [float(self.engine.logs.read(task_id)[0].message) for task_id in tasks[1:]]
        return {"dependent": median(start - end for start, end in zip(starts, ends, strict=False)) * 1000}

    async def _listen(self) -> subprocess.Popen[bytes]:
        with (self.engine.home.root / "delays").open("w") as delays:
            argv = [sys.executable, "-c", LISTENER, self.url]
            listener = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=delays, stderr=subprocess.PIPE)
        assert listener.stderr
        await asyncio.to_thread(listener.stderr.readline)
        return listener

    async def _heard(self, listener: subprocess.Popen[bytes]) -> list[float]:
        await asyncio.sleep(1)
        await asyncio.to_thread(listener.communicate)
        return [float(delay) for delay in (self.engine.home.root / "delays").read_text().split()]


async def longest_pause(is_over: Callable[[], bool]) -> float:
    """By how much a 5 ms timer on the window's loop was late, at worst."""
    ticks = [time.perf_counter()]
    timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    while not is_over():
        await asyncio.sleep(0.02)
    timer.stop()
    return max(later - earlier for earlier, later in pairwise([*ticks, time.perf_counter()])) * 1000 - 5


def _p95(seconds: list[float]) -> float:
    return quantiles(seconds, n=20)[-1] * 1000


async def _measure(home: Home, what: str) -> int:
    theme, prefs = Theme("light"), preferences(home)
    window = MainWindow(theme, prefs)
    window.show()
    async with engine_behind(window, home, theme, prefs) as engine:
        window.show_page("week")
        async with api_behind(window, engine, 0) as server:
            await asyncio.sleep(2)
            print(json.dumps(await getattr(Bench(window, engine, server.url), what)()))
    return 0


if __name__ == "__main__":
    run_with_qt(lambda: _measure(Home(Path(sys.argv[1])), sys.argv[2]))
