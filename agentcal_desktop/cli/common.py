"""What the commands share: the client, options and completion."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

import click
from click.shell_completion import CompletionItem

from agentcal_desktop.cli.homes import chosen_home, current_home
from agentcal_desktop.cli.output import one_line, short_id
from agentcal_desktop.domain.errors import Invalid, Refusal
from agentcal_desktop.services.instance.client import Client, inside_run

Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]

_LONGEST_TEXT = 500_000

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")


def connect(
    context: click.Context | None = None, name: str = "cli", with_token: bool = True, patient: bool = False
) -> Client:
    """A run is told its engine's address, but not its home."""
    context = context or click.get_current_context()
    url = os.environ.get("AGENTCAL_URL") if inside_run() and not chosen_home(context) else None
    return Client(current_home(context), name, with_token, url, patient)


def read_text(text: str | None, file: IO[str] | None = None) -> str | None:
    """Text given in place, in a file, or as `-` for standard input."""
    if text is not None and file:
        raise click.UsageError("Give the text or a file, not both.")
    if text == "-":
        file = click.open_file("-", encoding="utf-8-sig")
    if file is None:
        return text
    try:
        text = file.read(_LONGEST_TEXT + 1)
    except UnicodeDecodeError:
        raise Invalid("The text is not in UTF-8. Save it as UTF-8.") from None
    if len(text) > _LONGEST_TEXT:
        raise Invalid(f"The text is longer than the limit of {_LONGEST_TEXT:,} characters.")
    return text


def complete_task(context: click.Context, _parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    with suppress(Refusal):
        tasks = connect(context).page("/tasks", limit=200)[0]
        return [
            CompletionItem(short_id(task["id"]), help=one_line(task["title"]))
            for task in tasks
            if task["id"].startswith(typed)
        ]
    return []


def complete_name(collection: str) -> Completer:
    def complete(context: click.Context, _parameter: click.Parameter, typed: str) -> list[CompletionItem]:
        with suppress(Refusal):
            names = [one_line(one["name"]) for one in connect(context).all(collection)]
            return [CompletionItem(name) for name in names if name.casefold().startswith(typed.casefold())]
        return []

    return complete


def work_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """What to do, who does it and where: for a task, and for a schedule."""
    options = (
        click.option("-d", "--description", help="What to do, in Markdown; - reads standard input."),
        click.option(
            "-f", "--file", type=click.File(encoding="utf-8-sig"), help="Read the description from a file."
        ),
        click.option("-a", "--agent", shell_complete=complete_name("agents"), help="An agent's name or id."),
        click.option(
            "-p", "--project", shell_complete=complete_name("projects"), help="A project's name or id."
        ),
        click.option("--scratch", is_flag=True, help="Run in a scratch folder, outside any project."),
    )
    for option in reversed(options):
        command = option(command)
    return command


@contextmanager
def naming_options(**options: str) -> Iterator[None]:
    """A refusal begins with the API's name for the field at fault; the person typed an option."""
    try:
        yield
    except Invalid as refusal:
        field = rf"(^|(?<=\. ))({'|'.join(options)})(?=: )"
        raise Invalid(re.sub(field, lambda found: options[found[2]], str(refusal))) from None


def given(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
