"""The commands that show, pause and resume the queue."""

from datetime import UTC, datetime
from typing import Any

import click

from agentcal_desktop.cli.common import (
    connect,
    json_option,
)
from agentcal_desktop.cli.homes import current_home
from agentcal_desktop.cli.output import (
    local_time,
    print_fields,
    print_json,
    print_table,
    short_id,
)
from agentcal_desktop.services.instance.client import Client
from agentcal_desktop.services.instance.owner import Owner, read_owner


@click.command()
def pause() -> None:
    """Start no new task. Those that run go on."""
    connect().call("PUT", "/system/config", {"paused": True})
    click.echo("The queue is paused.")


@click.command()
def resume() -> None:
    """Let queued tasks start again."""
    connect().call("PUT", "/system/config", {"paused": False})
    click.echo("The queue is running.")


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show the queue, the agents and the machine."""
    client = connect()
    now = client.call("GET", "/system/status")
    if as_json:
        print_json(now)
        return
    counts, finish = now["tasks"], client.call("GET", "/forecast")["finish"]
    print_fields(
        {
            "Engine": client.address()["url"] + (" (paused)" if now["paused"] else ""),
            "Headless": _successor_text(client),
            "Tasks": f"{counts['running']} running, {counts['queued']} queued",
            "Needs you": counts["needs_you"] or None,
            "Likely done": finish and f"{local_time(finish['early'])} to {local_time(finish['late'])}",
            "Machine": f"CPU {now['cpu']:.0f}%, {now['memory']['free_mb']:,} MB free",
        }
    )
    rows = [
        (
            one["name"],
            one["type"],
            one["status"],
            one["problem"] or " ".join(map(short_id, one["running_task_ids"])) or _limit_text(one),
        )
        for one in client.all("agents")
    ]
    if rows:
        click.echo()
        print_table(("AGENT", "TYPE", "STATUS", "NOW"), rows)


def _successor_text(client: Client) -> str | None:
    """The user did not start this engine, so the status says how to end it."""
    pid = client.address().get("pid")
    if read_owner(current_home()) != Owner("successor", pid):
        return None
    return f"process {pid} took over when the window crashed. Open AgentCal, or end the process to stop the queue."


def _limit_text(agent: dict[str, Any]) -> str:
    until = agent["limited_until"]
    is_held = until and datetime.fromisoformat(until) > datetime.now(UTC)
    return f"at its usage limit until {local_time(until)}" if is_held else ""
