"""How fast work lands, against plain git: `python -m benchmarks.landing`."""

import subprocess
import tempfile
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from statistics import median

from agentcal_desktop.home import Home
from benchmarks.reliability import isolate
from benchmarks.speed import milliseconds, report
from tests.support.agents import SCRIPTED, script
from tests.support.repos import git, make_repo
from tests.support.served import Served
from tests.support.waiting import wait

_ROUNDS = 3
_WRITES = """
for number in range({count}):
    os.makedirs(f"{folder}/{{number % 100}}", exist_ok=True)
    write(f"{folder}/{{number % 100}}/{{number}}.txt", f"{folder} {{number}}")
"""


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def medians(measure: Callable[[], tuple[float, ...]]) -> list[float]:
    return [median(figures) for figures in zip(*(measure() for _ in range(_ROUNDS)), strict=True)]


class Landing:
    def __init__(self, served: Served, folder: Path) -> None:
        self._call, self._folder, self._made = served.call, folder, 0
        self._call("POST", "/agents", {"name": "A", "type": "command", "command": SCRIPTED})

    def ten_tasks(self, files: int, check_seconds: int) -> None:
        ours, plain, diff = medians(lambda: self._ten_tasks(files, check_seconds))
        report(f"ten rehearsed tasks land: {files:,} files, a check of {check_seconds} s", ours, 2, "s")
        report("the same by ten `git merge`, with no check", plain, None, "s")
        report("a task's diff", diff, None)

    def commits(self) -> None:
        few, few_plain = medians(lambda: self._commit(2000))
        many, many_plain = medians(lambda: self._commit(20_000))
        report("committing 2,000 new files", few, None, "s")
        report("committing 20,000 new files", many, 12 * few, "s", "12 × 2,000")
        report("2,000 by `git add -A` and `git commit`", few_plain, None, "s")
        report("20,000 by `git add -A` and `git commit`", many_plain, None, "s")

    def _ten_tasks(self, files: int, check_seconds: int) -> tuple[float, float, float]:
        repository, project = self._project(files, check_command=f"sleep {check_seconds}")
        tasks = [self._add(project, f"write('task-{number}')") for number in range(10)]
        queue = f"/projects/{project}/merge-queue"
        wait(lambda: len(self._call("GET", "/tasks", project_id=project, landing="ready")) == 10, 600)
        wait(lambda: self._call("GET", queue)["checked"], 600)
        diff = milliseconds(lambda: self._call("GET", f"/tasks/{tasks[-1]}/diff"), 5)
        plain, ours = self._by_hand(repository, tasks), seconds(lambda: self._call("POST", queue))
        assert len(list(repository.glob("task-*"))) == 10
        wait(lambda: len(git(repository, "worktree", "list").splitlines()) == 1, 600)
        return ours, plain, diff

    def _commit(self, count: int) -> tuple[float, float]:
        """From the agent's end to the task's."""
        repository, project = self._project(0)
        task = self._add(project, _WRITES.format(count=count, folder="new"))
        ended = wait(lambda: self._call("GET", f"/tasks/{task}")["completed_at"], 600)
        (run,) = self._call("GET", f"/tasks/{task}/runs")
        assert len(self._call("GET", f"/tasks/{task}/diff")["files"]) == count
        spent = datetime.fromisoformat(ended) - datetime.fromisoformat(run["ended_at"])
        return spent.total_seconds(), self._fill(repository, count, "plain")

    def _by_hand(self, repository: Path, tasks: list[str]) -> float:
        clone = repository.with_name("clone")
        git(repository, "clone", "-q", ".", str(clone))
        heads = [self._call("GET", f"/tasks/{task}")["head_commit"] for task in tasks]
        return seconds(lambda: [git(clone, "merge", "--no-ff", "--no-edit", head) for head in heads])

    def _fill(self, repository: Path, count: int, folder: str) -> float:
        code = f"\n\n{script(_WRITES.format(count=count, folder=folder))}"
        subprocess.run(SCRIPTED, input=code.encode(), cwd=repository, check=True)
        commit = ("-c", "gc.auto=0", "commit", "-q", "--allow-empty", "-m", "Files")
        return seconds(lambda: (git(repository, "add", "-A"), git(repository, *commit)))

    def _project(self, files: int, **fields: str) -> tuple[Path, str]:
        self._made += 1
        repository = make_repo(self._folder / str(self._made) / "repo")
        self._fill(repository, files, "old")
        given = {"path": str(repository), "name": str(self._made)} | fields
        return repository, self._call("POST", "/projects", given)["id"]

    def _add(self, project: str, code: str) -> str:
        task = {"title": "A task", "description": script(code), "project_id": project}
        return str(self._call("POST", "/tasks", task)["id"])


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="agentcal-landing-") as name:
        isolate(Path(name, "user"))
        served = Served(Home(Path(name, "home"))).start()
        try:
            landing = Landing(served, Path(name))
            landing.ten_tasks(100, 3)
            landing.ten_tasks(10_000, 0)
            landing.commits()
        finally:
            served.stop()


if __name__ == "__main__":
    main()
