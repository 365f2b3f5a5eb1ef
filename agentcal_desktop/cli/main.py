"""`agentcal`. Each command imports what it needs when it runs, so that the light ones stay quick."""

import sys
from pathlib import Path
from typing import Any

import click

from agentcal_desktop import __version__
from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.home import Home

_port_option = click.option(
    "--port", type=click.IntRange(0, 65535), help="The API's port; 0 picks a free one."
)


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except Refusal as refusal:
            raise click.ClickException(str(refusal)) from None


@click.group(
    cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.option("--home", envvar="AGENTCAL_HOME", type=click.Path(file_okay=False), help="The home folder.")
@click.option("--demo", is_flag=True, help="Use a separate sample home.")
@_port_option
@click.version_option(__version__)
@click.pass_context
def main(context: click.Context, home: str | None, demo: bool, port: int | None) -> None:
    """A calendar and control panel for AI coding agents. With no command, opens the window."""
    context.obj = Home.locate(home).demo if demo else Home.locate(home)
    if context.invoked_subcommand is None:
        from agentcal_desktop.app import run_window

        sys.exit(run_window(context.obj, port))


@main.command()
@_port_option
@click.pass_context
def serve(context: click.Context, port: int | None) -> None:
    """Run the engine and the API with no window."""
    from agentcal_desktop.services.headless import serve_until_stopped

    serve_until_stopped(context.obj, context.find_root().params["port"] if port is None else port)


@main.command()
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--page", default="week", show_default=True, help="day, week, month, inbox, tasks, stats, ...")
@click.option("--theme", type=click.Choice(["light", "dark"], case_sensitive=False))
@click.pass_obj
def screenshot(home: Home, out: Path, page: str, theme: str | None) -> None:
    """Save a picture of the window. Starts no run."""
    from agentcal_desktop import app

    sys.exit(app.screenshot(home, out, page.lower(), theme))
