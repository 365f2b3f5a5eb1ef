"""The commands that also work with no engine: `doctor`, `export` and `import`. They load the store when run."""

import os
import shutil
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import IO

import click

from agentcal_desktop.cli.common import connect, json_option
from agentcal_desktop.cli.homes import current_home
from agentcal_desktop.cli.output import coloured, one_line, print_json, width
from agentcal_desktop.domain.errors import Conflict, NeedsToken
from agentcal_desktop.services.instance.client import Json, inside_run


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check git, the agents, the port and the database. Exits 1 on a problem."""
    from agentcal_desktop.services.instance.doctor import examine

    checks = examine(current_home())
    if as_json:
        print_json([asdict(check) for check in checks])
    else:
        widest = max(width(one_line(check.name)) for check in checks)
        for check in checks:
            name = one_line(check.name)
            click.echo(
                f"{coloured(f'{check.status:7}')}  {name}{' ' * (widest - width(name))}  {one_line(check.detail)}"
            )
            if check.fix:
                click.echo(f"{' ' * (widest + 11)}Fix: {one_line(check.fix)}")
    sys.exit(any(check.status == "problem" for check in checks))


@click.command()
@click.option("-o", "--output", type=click.Path(dir_okay=False, allow_dash=True), default="-", help="A file.")
def export(output: str) -> None:
    """Write every task as a JSON array."""
    from agentcal_desktop.services.features.exchange.exporting import export_tasks, export_to_file

    if output == "-":
        export_tasks(current_home(), sys.stdout.buffer)
    else:
        count = export_to_file(current_home(), Path(output))
        click.echo(f"Exported {_tasks(count)} to {output}.", err=True)


@click.command("import")
@click.argument("file", type=click.File("rb"))
@json_option
def import_(file: IO[bytes], as_json: bool) -> None:
    """Add the tasks of a JSON array: all of them, or none. Unfinished ones are held."""
    if inside_run():
        raise NeedsToken("Only the person may import tasks.")
    home = current_home()
    try:
        home.create()
        # A copy, as the engine can read neither this program's standard input nor its pipes.
        with tempfile.TemporaryDirectory(dir=home.root, prefix="import-") as folder:
            copy = Path(folder, "tasks.json")
            with copy.open("wb") as target:
                shutil.copyfileobj(file, target)
            report = _import(copy)
    except OSError as error:
        raise Conflict(f"Nothing was imported into {home.root}: {error.strerror}.") from None
    if as_json:
        print_json(report)
        return
    click.echo(
        f"Imported {_tasks(report['imported'])} ({report['held']:,} held); {report['skipped']:,} already there."
    )
    for note in report["notes"]:
        click.echo(one_line(note), err=True)


def _import(path: Path) -> Json:
    from agentcal_desktop.services.instance.lock import AlreadyRunning, Instance  # loads logging

    instance = Instance(current_home(), "headless")
    try:
        instance.acquire()
    except AlreadyRunning:
        return dict(connect().call("POST", "/system/import", {"path": os.fspath(path)}))
    try:
        from agentcal_desktop.services.features.exchange.importing import import_with_no_engine

        return asdict(import_with_no_engine(current_home(), path))
    finally:
        instance.release()


def _tasks(count: int) -> str:
    return "1 task" if count == 1 else f"{count:,} tasks"
