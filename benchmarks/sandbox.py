"""What confinement adds to a command: `python -m benchmarks.sandbox`."""

import asyncio
import statistics
import sys
import tempfile
import time
from pathlib import Path

from agentcal_desktop.home import Home
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.sandbox.places import Place
from agentcal_desktop.services.support.programs import run_program
from tests.support.agents import add_project
from tests.support.repos import make_repo

_ROUNDS, _TARGET_MS = 60, 50


async def measure(folder: Path, projects: int) -> bool:
    engine = Engine(Home(folder / "home"))
    for number in range(projects):
        project = await add_project(engine, make_repo(folder / f"repo-{number}"), sandbox={"ports": [5432]})
    place, environment = Place(make_repo(folder / "worktree"), folder / "notes"), engine.environment
    policy = await engine.sandboxes.policy(project)
    ways = {
        "unconfined": lambda: None,
        "a command": lambda: policy.for_commands(place, environment),
        "git": lambda: policy.for_git(place, environment),
    }
    times: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(_ROUNDS):
        for name, way in ways.items():
            began = time.perf_counter()
            assert not (await run_program(["git", "status"], environment, place.folder, policy=way())).code
            times[name].append((time.perf_counter() - began) * 1000)
    await engine.stop()
    plain = statistics.median(times.pop("unconfined"))
    added = {name: statistics.median(each) - plain for name, each in times.items()}
    print(f"{projects} projects: " + ", ".join(f"{name} +{ms:.0f} ms" for name, ms in added.items()))
    return max(added.values()) < _TARGET_MS


def main() -> int:
    met = []
    for projects in (1, 100):
        with tempfile.TemporaryDirectory() as folder:
            met.append(asyncio.run(measure(Path(folder), projects)))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
