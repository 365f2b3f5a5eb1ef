"""The soak: a trickle of tasks, schedules and clients against the real window, and whether it stays flat."""

import asyncio
import json
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any

import aiohttp

from agentcal_desktop.home import Home
from agentcal_desktop.services.instance.client import Client, has_ended
from benchmarks.findings import Findings
from tests.support.agents import SCRIPTED, script
from tests.support.repos import make_repo
from tests.support.served import end_successor
from tests.support.waiting import wait

Sample = dict[str, Any]

# How far each may rise from the early samples to the late ones. Most move with the number of live runs.
ALLOWED_RISE = {
    "memory_mb": 5,
    "python_objects": 3000,
    "qt_objects": 40,
    "descriptors": 6,
    "threads": 4,
    "qt_timers": 100,  # a cancelled one lives until it is due, up to half a minute
    "asyncio_handles": 100,
    "asyncio_tasks": 5,
}
_WARM_UP = 1 / 3  # of the samples: pages are built, and caches fill
_SECONDS_BETWEEN_TASKS = 6
_TASKS_KEPT = 12  # older ones are deleted, so that what is on screen does not grow
_READS = ("/tasks", "/system/status", "/system/stats", "/calendar/weekly", "/forecast", "/inbox")
_WORK = """
for line in range(40):
    print("line", line); time.sleep(0.02)
write(os.environ["AGENTCAL_TASK_ID"])
"""


def soak_window(folder: Path, minutes: float) -> Findings:
    home = Home(folder / "home")
    command = [sys.executable, "-m", "benchmarks.soak_window", str(home.root)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as window:
        try:
            wait(lambda: home.api_file.exists() or window.poll() is not None, 120)
            traffic = _Traffic(Client(home), make_repo(folder / "repo"))
            began = time.monotonic()
            samples = asyncio.run(traffic.during(window, minutes * 60))
            seconds = time.monotonic() - began
            traffic.wind_up()
        finally:
            if window.poll() is not None:
                print(
                    f"The window ended early. Its home is {home.root}.", home.crash_file.read_text(), sep="\n"
                )
                end_successor(home)
            window.terminate()
    findings = judge(samples)
    findings.figures |= {
        "minutes": f"{seconds / 60:.1f}",
        **traffic.counts,
        "share of a core": f"{samples[-1]['cpu_seconds'] / seconds:.0%}",
    }
    if window.returncode:
        findings.faults.append(f"The window exited with code {window.returncode}.")
    if errors := [line for line in home.log_file.read_text("utf-8").splitlines() if " ERROR " in line]:
        findings.faults.append(f"The log has {len(errors)} errors. The first: {errors[0]}")
    if traffic.counts["tasks failed"] or not traffic.counts["tasks completed"]:
        findings.faults.append("Not every task completed.")
    return findings


def judge(samples: list[Sample]) -> Findings:
    """After the warm-up, compares the median of the first third with that of the last."""
    findings, settled = Findings(), samples[int(len(samples) * _WARM_UP) :]
    third = max(1, len(settled) // 3)
    for name, allowed in ALLOWED_RISE.items():
        early, late = (median(one[name] for one in part) for part in (settled[:third], settled[-third:]))
        findings.figures[name] = f"{early:g} -> {late:g} (may rise by {allowed})"
        if late - early > allowed:
            findings.faults.append(f"{name} rose from {early:g} to {late:g}.")
    risen = Counter(settled[-1]["kinds"]) - Counter(settled[0]["kinds"])
    findings.figures["objects that rose most"] = dict(risen.most_common(5))
    return findings


class _Traffic:
    def __init__(self, client: Client, repository: Path) -> None:
        self._client = client
        self.counts: Counter[str] = Counter()
        client.call("POST", "/projects", {"path": str(repository), "check_command": [sys.executable, "-V"]})
        client.call("POST", "/agents", {"name": "Script", "type": "command", "command": SCRIPTED})
        fields = {"name": "Often", "interval_seconds": 30, "description": script("print('fired')")}
        self._schedule = client.call("POST", "/schedules", fields)

    async def during(self, window: subprocess.Popen[str], seconds: float) -> list[Sample]:
        """Gives the window's samples."""
        assert window.stdout
        samples, began = [], time.monotonic()
        async with aiohttp.ClientSession() as session, asyncio.TaskGroup() as group:
            work = (self._add_tasks(), self._read(), self._listen(session, None), self._listen(session, 7))
            clients = [group.create_task(one) for one in work]
            while time.monotonic() - began < seconds:
                samples.append(json.loads(await asyncio.to_thread(window.stdout.readline)))
                shown = " ".join(
                    f"{name}={value:g}" for name, value in samples[-1].items() if name != "kinds"
                )
                print(f"{(time.monotonic() - began) / 60:5.1f} min  {shown}", flush=True)
            for client in clients:
                client.cancel()
        return samples

    def wind_up(self) -> None:
        """Runs would outlive the window."""
        self._client.call("DELETE", f"/schedules/{self._schedule['id']}")
        wait(lambda: not self._client.call("GET", "/tasks", status="queued,running"), 120)

    async def _add_tasks(self) -> None:
        earlier = None
        for number in count():
            parents = [earlier] if number % 3 else []
            fields = {"title": f"Task {number}", "description": script(_WORK), "depends_on": parents}
            earlier = (await asyncio.to_thread(self._client.call, "POST", "/tasks", fields))["id"]
            await asyncio.to_thread(self._delete_old_tasks)
            await asyncio.sleep(_SECONDS_BETWEEN_TASKS)

    def _delete_old_tasks(self) -> None:
        tasks = sorted(self._client.all("tasks"), key=lambda task: task["created_at"])
        awaited = {parent for task in tasks if not has_ended(task) for parent in task["depends_on"]}
        for task in tasks[:-_TASKS_KEPT]:
            if has_ended(task) and task["id"] not in awaited:
                self.counts[f"tasks {task['status']}"] += 1
                self._client.call("DELETE", f"/tasks/{task['id']}")

    async def _read(self) -> None:
        for number in count():
            await asyncio.to_thread(self._client.call, "GET", _READS[number % len(_READS)])
            self.counts["API reads"] += 1
            await asyncio.sleep(1)

    async def _listen(self, session: aiohttp.ClientSession, seconds: float | None) -> None:
        """Hangs up after that long, and calls again."""
        while True:
            async with session.ws_connect(f"{self._client.address()['url']}/ws") as socket:
                self.counts["WebSocket connections"] += 1
                with suppress(TimeoutError):
                    async with asyncio.timeout(seconds):
                        async for _ in socket:
                            self.counts["WebSocket messages"] += 1
