"""The commands that follow a task: `logs` and `wait`. Runs outlive the engine, so these outlast its restart."""

import math
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from agentcal_desktop.cli.common import complete_task, connect, json_option
from agentcal_desktop.cli.output import harmless, local_time, one_line, print_json
from agentcal_desktop.cli.task_words import describe
from agentcal_desktop.cli.tasks import task_argument
from agentcal_desktop.domain.errors import NoEngine
from agentcal_desktop.services.instance.client import Json, has_ended, path_of

NEEDS_YOU = 6
TIMED_OUT = 124  # as timeout(1)

_LOOK_EVERY = 0.25
_RESTART_SECONDS = 60
_PAGE = 2000
_COLOURS = {"warn": "yellow", "error": "red"}


@click.command()
@task_argument
@click.option("-f", "--follow", is_flag=True, help="Go on until the task ends.")
@click.option("-n", "--tail", type=click.IntRange(0), metavar="LINES", help="Begin this far from the end.")
@json_option
def logs(task: str, follow: bool, tail: int | None, as_json: bool) -> None:
    """Print a task's log. With --json: an array, or with --follow one object a line."""
    client = connect()
    found = client.task(task)
    log = path_of("tasks", found, "logs")
    after = 0 if tail is None else max(0, client.page(log, limit=0)[1] - tail)
    gathered: list[Json] = []
    while True:
        # The status is read before the log, so that no line written before the end is missed.
        is_last = not follow or has_ended(_patiently(partial(client.call, "GET", path_of("tasks", found))))
        while lines := _patiently(partial(client.call, "GET", log, after=after, limit=_PAGE)):
            after = lines[-1]["seq"]
            if as_json and not follow:
                gathered += lines
            else:
                _print_lines(lines, as_json)
        if is_last:
            break
        time.sleep(_LOOK_EVERY)
    if as_json and not follow:
        print_json(gathered)


@click.command()
@click.argument("tasks", nargs=-1, required=True, shell_complete=complete_task)
@click.option("-t", "--timeout", type=click.FloatRange(0), metavar="SECONDS", help="Give up after this long.")
@click.option("--until-ended", is_flag=True, help="Go on waiting while a task needs you.")
@json_option
def wait(tasks: tuple[str, ...], timeout: float | None, until_ended: bool, as_json: bool) -> None:
    """Wait until tasks end, or one needs you.

    Exits 0 if all succeeded, 1 if one did not, 6 if one needs you, 124 on a timeout.
    """

    def needs_you(task: Json) -> bool:
        return task["needs_you"] and not (until_ended or has_ended(task))

    client = connect()
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    awaited = [client.task(reference) for reference in tasks]
    while not (all(map(has_ended, awaited)) or any(map(needs_you, awaited))) and time.monotonic() < deadline:
        time.sleep(_LOOK_EVERY)
        awaited = [
            task
            if has_ended(task)
            else _patiently(partial(client.call, "GET", path_of("tasks", task)), deadline)
            for task in awaited
        ]
    if as_json:
        print_json(awaited if len(awaited) > 1 else awaited[0])
    else:
        for task in awaited:
            click.echo(describe(task) + (f": {one_line(task['error'])}" if task["error"] else ""))
    if not all(map(has_ended, awaited)):
        sys.exit(NEEDS_YOU if any(map(needs_you, awaited)) else TIMED_OUT)
    sys.exit(
        any((task["archived_from"] or task["status"]) not in ("completed", "pr_open") for task in awaited)
    )


def _patiently(ask: Callable[[], Any], deadline: float = math.inf) -> Any:
    deadline = min(deadline, time.monotonic() + _RESTART_SECONDS)
    while True:
        try:
            return ask()
        except NoEngine:
            if time.monotonic() > deadline:
                raise
        time.sleep(_LOOK_EVERY)


def _print_lines(lines: list[Json], as_json: bool) -> None:
    for line in lines:
        if as_json:
            print_json(line, indent=None)
        else:
            clock = click.style(local_time(line["timestamp"], "%H:%M:%S"), dim=True)
            click.echo(f"{clock} {click.style(harmless(line['message']), fg=_COLOURS.get(line['level']))}")
