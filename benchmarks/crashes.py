"""Tasks with random dependencies, run to their end while the app and its runners are killed."""

import math
import sqlite3
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import psutil

from agentcal_desktop.domain.errors import NoEngine
from agentcal_desktop.home import Home
from agentcal_desktop.services.instance.client import Json
from benchmarks.findings import Findings
from tests.support.agents import SCRIPTED, script
from tests.support.repos import git, make_repo
from tests.support.served import Served

_CAP = 4
_FAMILY = 20  # tasks depend only on others of their family, which keeps the checkouts small
_MOST_AHEAD = 16  # of the finished tasks, so that writes go on for as long as kills do
_SECONDS_UNTIL_STUCK = 90

# The lock goes only when the agent and the daemon that it may leave behind have both died.
_AGENT = """
import fcntl
def mark(word):
    with open({ledger!r}, "a") as ledger:
        ledger.write(word + " {title}\\n")
lock = open({lock!r}, "w")
try:
    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
except OSError:
    mark("doubled")
mark("began")
if {leaves_daemon}:
    daemon = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]
    subprocess.Popen(daemon, start_new_session=True, pass_fds=[lock.fileno()])
if not all(map(os.path.exists, {parents!r})):
    mark("early")
time.sleep({seconds})
write({title!r}, "done")
mark("ended")
"""


class _Stuck(Exception):
    pass


class Crashes:
    def __init__(self, folder: Path, tasks: int, kills: int, seed: int) -> None:
        self._folder, self._tasks, self._kills, self._seed = folder, tasks, kills, seed
        self._home = Home(folder / "home")
        self._served = Served(self._home)
        self._ledger = folder / "ledger"
        self._tasks_a_kill = tasks / (kills or 1)
        self._acknowledged: list[Json] = []  # each task's id, and the fields that were written to it
        self._writes = self._kills_done = 0
        self._victims: Counter[str] = Counter()
        self._findings = Findings()
        self._progress = (0, 0, 0), time.monotonic()

    def run(self) -> Findings:
        began = time.monotonic()
        repository = self._prepare()
        try:
            with ThreadPoolExecutor(1) as pool:
                writing = pool.submit(self._write_all)
                self._kill_all()
                writing.result()
            self._until(lambda: not self._call("GET", "/tasks", status="queued,running", limit=1), 0.2)
        except _Stuck:
            self._findings.faults.append(f"Nothing moved for {_SECONDS_UNTIL_STUCK} seconds.")
        try:
            self._judge_tasks(repository)
        finally:
            self._served.stop()
        self._judge_remains()
        self._findings.figures["seconds"] = round(time.monotonic() - began)
        return self._findings

    def _prepare(self) -> Path:
        repository = make_repo(self._folder / "repo")
        (self._folder / "locks").mkdir()
        self._ledger.touch()
        self._served.start()
        config = {"max_concurrent_agents": _CAP, "min_free_memory_mb": 0, "agent_memory_mb": 0}
        self._call("PUT", "/system/config", config | {"retry_backoff_seconds": 0})
        self._call("POST", "/projects", {"path": str(repository)})
        self._call("POST", "/agents", {"name": "A", "type": "command", "command": SCRIPTED, "slots": _CAP})
        return repository

    def _write_all(self) -> None:
        chance = Random(f"tasks {self._seed}")
        for number in range(self._tasks):
            self._until(partial(self._may_add, number))
            family = self._acknowledged[number - number % _FAMILY :]
            parents = chance.sample(family, min(len(family), chance.choice((0, 0, 1, 1, 2, 3))))
            title = f"task-{number:05}"
            code = _AGENT.format(
                title=title,
                ledger=str(self._ledger),
                lock=str(self._folder / "locks" / title),
                parents=[parent["title"] for parent in parents],
                seconds=round(chance.uniform(0, 0.6), 2),
                leaves_daemon=chance.random() < 0.2,
            )
            fields = {
                "title": title,
                "description": script(code),
                "depends_on": [parent["id"] for parent in parents],
                "max_retries": 100,
            }
            self._acknowledged.append(fields | {"id": self._create(fields)})
            edited, change = chance.choice(self._acknowledged), {"estimated_duration_min": number + 1}
            self._call("PUT", f"/tasks/{edited['id']}", change)
            edited.update(change)
            self._writes += 2

    def _may_add(self, number: int) -> bool:
        in_step = self._kills_done == self._kills or number < (self._kills_done + 1) * self._tasks_a_kill
        return in_step and number < len(self._marked("ended")) + _MOST_AHEAD

    def _create(self, fields: Json) -> str:
        """A write that got no reply may have been saved all the same."""
        while True:
            with suppress(NoEngine):
                return str(self._served.call("POST", "/tasks", fields)["id"])
            for task in self._call("GET", "/tasks", limit=1):
                if task["title"] == fields["title"]:
                    return str(task["id"])

    def _call(self, method: str, path: str, body: Json | None = None, **query: object) -> Any:
        """Waits for an app that is down."""

        def reply() -> list[Any]:
            with suppress(NoEngine):
                return [self._served.call(method, path, body, **query)]
            return []

        return self._until(reply)[0]

    def _kill_all(self) -> None:
        chance = Random(f"kills {self._seed}")
        for number in range(self._kills):
            due = math.ceil(number * self._tasks_a_kill)
            self._until(partial(self._has_reached, due))
            time.sleep(chance.random() ** 2 * 1.5)  # often early, among the writes
            aim, which = chance.choice(("app", "app", "runner", "runner", "both")), chance.random()
            runner_died = aim != "app" and self._kill_runner(which)
            if aim != "runner" or not runner_died:
                self._served.kill()
                self._served.start()
            self._victims[aim if runner_died else "app"] += 1
            self._kills_done += 1

    def _has_reached(self, number: int) -> bool:
        """Whether that task is being written, or has been."""
        return len(self._acknowledged) >= number and number < len(self._marked("ended")) + _MOST_AHEAD

    def _kill_runner(self, which: float) -> bool:
        deadline = time.monotonic() + 3
        while time.monotonic() < deadline:
            runners = [one for one in self._processes() if "agentcal_desktop.runner" in one.info["cmdline"]]
            with suppress(psutil.NoSuchProcess, IndexError):
                runners[int(which * len(runners))].kill()
                return True
            time.sleep(0.05)
        return False

    def _processes(self) -> list[psutil.Process]:
        """The trial's own: those that work in its folder, or were started on something in it."""
        inside = f"{self._folder}/"
        return [
            process
            for process in psutil.process_iter(["cmdline", "cwd"], ad_value="")
            if any(
                str(part).startswith(inside)
                for part in (process.info["cwd"], *(process.info["cmdline"] or ()))
            )
        ]

    def _marked(self, word: str) -> Counter[str]:
        lines = (line.partition(" ") for line in self._ledger.read_text().splitlines())
        return Counter(title for said, _, title in lines if said == word)

    def _until(self, condition: Callable[[], Any], pause: float = 0.03) -> Any:
        while not (value := condition()):
            now = self._ledger.stat().st_size, self._writes, self._kills_done
            if now != self._progress[0]:
                self._progress = now, time.monotonic()
            elif time.monotonic() - self._progress[1] > _SECONDS_UNTIL_STUCK:
                raise _Stuck
            time.sleep(pause)
        return value

    def _judge_tasks(self, repository: Path) -> None:
        faults, began = self._findings.faults, self._marked("began")
        stored = {task["id"]: task for task in self._served.call("GET", "/tasks", limit=2 * self._tasks)}
        outcomes: Counter[str] = Counter()
        if len(stored) != self._tasks:
            faults.append(f"There are {len(stored)} tasks, and should be {self._tasks}.")
        for written in self._acknowledged:
            task, title = stored.get(written["id"], {}), written["title"]
            if lost := [name for name, value in written.items() if task.get(name) != value]:
                faults.append(f"{title} lost an acknowledged write to: {', '.join(lost)}.")
            elif task["status"] != "completed":
                faults.append(f"{title} is {task['status']}: {task['error'] or task['waiting']}")
            else:
                runs = [run["outcome"] for run in self._served.call("GET", f"/tasks/{task['id']}/runs")]
                outcomes.update(runs)
                if [one for one in runs if one != "lost"] != ["succeeded"] or began[title] > len(runs):
                    faults.append(f"{title} began {began[title]} times, in runs that ended {runs}.")
                if title not in git(repository, "ls-tree", "--name-only", task["branch"]).split():
                    faults.append(f"The work of {title} is not on its branch.")
        if outcomes["lost"] > (killed := self._victims["runner"] + self._victims["both"]):
            faults.append(f"{outcomes['lost']} runs were lost, though only {killed} runners were killed.")
        faults += [f"{title} had two agents at once." for title in self._marked("doubled")]
        faults += [f"{title} began without the work that it depends on." for title in self._marked("early")]
        self._findings.figures |= {
            "tasks completed": sum(task["status"] == "completed" for task in stored.values()),
            "dependencies": sum(len(task["depends_on"]) for task in stored.values()),
            "acknowledged writes": self._writes,
            "kills": f"{self._kills_done} {dict(self._victims)}",
            "runs": dict(outcomes),
            "tasks with two agents at once": len(self._marked("doubled")),
        }

    def _judge_remains(self) -> None:
        faults, left = self._findings.faults, self._processes()
        for process in left:
            faults.append(f"Process {process.pid} was left: {process.info['cmdline']}")
            with suppress(psutil.NoSuchProcess):
                process.kill()
        with closing(sqlite3.connect(self._home.database)) as database:
            verdict = database.execute("PRAGMA integrity_check").fetchall()
            verdict += database.execute("PRAGMA foreign_key_check").fetchall()
        if verdict != [("ok",)]:
            faults.append(f"The database is damaged: {verdict}")
        faults += [line for line in self._home.log_file.read_text("utf-8").splitlines() if " ERROR " in line]
        self._findings.figures |= {"processes left": len(left), "integrity check": verdict[0][0]}
