"""Which home a command works on: `--home` may stand before the command or after it."""

import click

from agentcal_desktop.home import Home

_LATE_HOME = "agentcal.home"


def _remember_home(context: click.Context, _parameter: click.Parameter, value: str | None) -> None:
    if value:
        context.meta[_LATE_HOME] = value


home_option = click.option(
    "--home",
    type=click.Path(file_okay=False),
    expose_value=False,
    callback=_remember_home,
    help="The home folder.",
)


def chosen_home(context: click.Context) -> str | None:
    return context.meta.get(_LATE_HOME) or context.find_root().params.get("home")


def current_home(context: click.Context | None = None) -> Home:
    context = context or click.get_current_context()
    home = Home.locate(chosen_home(context))
    return home.demo if context.find_root().params.get("demo") else home
