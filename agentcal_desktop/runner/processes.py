"""Finds and ends all the processes of a run, and no others."""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

import psutil

from agentcal_desktop.runner.folder import RunFolder

# Every process of a run inherits this variable, which identifies the processes that left the process tree.
RUN_MARKER = "AGENTCAL_RUN_ID"

_SECONDS_TO_TERMINATE = 2.0
_SECONDS_TO_DIE = 8.0
_SAME_START = 0.02


def end_processes(marker: str, known: Iterable[Sequence[float]] = ()) -> bool:
    """Ends the processes that carry the marker or are in `known`, with their descendants.

    `known` holds [pid, creation time] pairs. Gives true if there were any processes.
    """
    began, asked = time.monotonic(), set()
    alive = _find(marker, still_there(known))
    were_any = bool(alive)
    while alive and (spent := time.monotonic() - began) < _SECONDS_TO_DIE:
        for process in alive:
            with suppress(psutil.Error):
                if spent > _SECONDS_TO_TERMINATE:
                    process.kill()
                elif process not in asked:
                    asked.add(process)
                    process.terminate()
        time.sleep(0.01)
        alive = _find(marker, alive)
    return were_any


def end_run(folder: RunFolder, run_id: str | None = None, known: Iterable[Sequence[float]] = ()) -> bool:
    """Ends a run and its runner. `run_id` and `known` identify the processes if the run's files have gone."""
    with suppress(ValueError):
        known = state.processes if (state := folder.read_state()) else known
    with suppress(OSError):  # a full disk must not keep the processes alive
        if folder.is_alive():
            folder.send({"kind": "stop"})
    return end_processes(run_id or folder.run_id() or str(folder.path), known)


def family() -> list[psutil.Process]:
    """Gives this process and its descendants."""
    own = psutil.Process()
    return [own, *own.children(recursive=True)]


def identify(processes: Iterable[psutil.Process]) -> list[list[float]]:
    identities = []
    for process in processes:
        with suppress(psutil.Error):
            identities.append([process.pid, process.create_time()])
    return identities


def still_there(known: Iterable[Sequence[float]]) -> set[psutil.Process]:
    found = set()
    for pid, created in known:
        with suppress(psutil.Error):
            if abs((process := psutil.Process(int(pid))).create_time() - created) < _SAME_START:
                found.add(process)
    return found


def _find(marker: str, known: set[psutil.Process]) -> set[psutil.Process]:
    found = {process for process in known if process.is_running()}
    children: dict[int, list[psutil.Process]] = {}
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            children.setdefault(process.ppid(), []).append(process)
            if process.environ().get(RUN_MARKER) == marker:
                found.add(process)
    unvisited = list(found)
    while unvisited:
        new = [child for child in children.pop(unvisited.pop().pid, ()) if child not in found]
        found.update(new)
        unvisited += new
    return {process for process in found if process.pid != os.getpid() and _is_live(process)}


def _is_live(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
