"""`backups` and `restore`. Both work with no engine, so they import the store, but only when they run."""

from dataclasses import asdict

import click

from agentcal_desktop.cli.common import connect, json_option
from agentcal_desktop.cli.homes import current_home
from agentcal_desktop.cli.output import local_time, one_line, print_json, print_table
from agentcal_desktop.domain.errors import NeedsToken, NotFound
from agentcal_desktop.home import Home
from agentcal_desktop.services.instance.client import inside_run


@click.command()
@click.option("--now", is_flag=True, help="Make one first.")
@json_option
def backups(now: bool, as_json: bool) -> None:
    """List the backups of the database, the newest first."""
    from agentcal_desktop.services.features.upkeep.backups import list_backups

    home = current_home()
    if now:
        _back_up(home)
    found = list_backups(home)
    if as_json:
        print_json([asdict(one) | {"created_at": one.created_at.isoformat()} for one in found])
    elif found:
        rows = [
            (one.name, local_time(one.created_at.isoformat()), f"{one.size / 1e6:.1f} MB") for one in found
        ]
        print_table(("NAME", "MADE", "SIZE"), rows)
    else:
        click.echo("There are no backups yet. Make one with: agentcal backups --now")


@click.command()
@click.argument("backup", required=False)
@click.option("--stop-agents", is_flag=True, help="End the agents that are still running.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
def restore(backup: str | None, stop_agents: bool, yes: bool) -> None:
    """Put a backup in the database's place: by name or path, or else the newest."""
    from agentcal_desktop.services.features.upkeep import restoring
    from agentcal_desktop.services.support.faults import explaining_faults

    if inside_run():
        raise NeedsToken("Only the person may restore a backup.")
    home = current_home()
    source = restoring.find_backup(home, backup)
    if not yes:
        question = f"Go back to {one_line(source.name)}? Every change since it was made is undone."
        click.confirm(question, abort=True, err=True)
    with explaining_faults(home):
        replaced = restoring.restore(home, source, stop_agents)
    click.echo(f"Restored {one_line(source.name)}.")
    if replaced:
        click.echo(f"To undo this: agentcal restore {replaced.name}")
    click.echo("The queue is paused, as tasks that have run since may be queued again.")
    click.echo("Start AgentCal and look through them, then run: agentcal resume")


def _back_up(home: Home) -> None:
    from agentcal_desktop.services.features.upkeep.backups import BY_HAND, make_backup
    from agentcal_desktop.services.instance.lock import AlreadyRunning, Instance
    from agentcal_desktop.services.support.faults import explaining_faults

    if inside_run():
        raise NeedsToken("Only the person may make a backup.")
    if not home.database.exists():
        raise NotFound(f"There is no database in {home.root} yet.")
    instance = Instance(home, "headless")
    try:
        instance.acquire()
    except AlreadyRunning:
        connect().call("POST", "/system/backups")
        return
    try:
        with explaining_faults(home):
            make_backup(home, BY_HAND)
    finally:
        instance.release()
