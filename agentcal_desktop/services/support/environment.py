"""The environment that agents, set-up commands, checks and git are started with."""

import os
import re
from contextlib import suppress
from pathlib import Path

from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.runner.processes import RUN_MARKER
from agentcal_desktop.services.support.programs import run_program

# These variables would point a child at another repository, another run, or the home with the API token.
_NOT_INHERITED = {
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "AGENTCAL_HOME",
    "AGENTCAL_TASK_ID",
    RUN_MARKER,
    "PYSIDE6_OPTION_PYTHON_ENUM",  # set by importing Qt, which a bundle does even for `serve`
}
# These variables describe the login shell that was asked, not the user's set-up.
_SHELL_STATE = {"_", "PWD", "OLDPWD", "SHLVL", "GPG_TTY"}
_START = "agentcal-environment-follows"
# Every login shell, fish and tcsh included, can pass a quoted command to sh. NULs keep a value's lines together.
_PRINT = f"/bin/sh -c 'echo {_START}; /usr/bin/env -0 || /usr/bin/env'"
_NO_TERMINAL = ("", "dumb", "linux")  # what a desktop session may leave in TERM
_PATIENCE_SECONDS = 10


def inherited() -> dict[str, str]:
    return {"PATH": os.defpath} | {
        name: value for name, value in os.environ.items() if name not in _NOT_INHERITED
    }


def discovery_allowed() -> bool:
    return os.environ.get("AGENTCAL_NO_DISCOVERY", "") in ("", "0")


async def add_login_environment(environment: dict[str, str]) -> None:
    """Adds what shell profiles set: PATH, proxies, the tools' homes.

    An app started from the desktop lacks these. An app started from a terminal has been through the profiles,
    so a value that differs was set on purpose.
    """
    if not (found := await _login_environment(environment)):
        return
    folders = [*found["PATH"].split(os.pathsep), *environment["PATH"].split(os.pathsep)]
    from_desktop = environment.get("TERM", "") in _NO_TERMINAL
    for name in filter(_is_for_profiles, [*found, *environment]):
        if name in found and (from_desktop or name not in environment):
            environment[name] = found[name]
        elif name not in found and from_desktop:
            environment.pop(name, None)
    environment["PATH"] = os.pathsep.join(dict.fromkeys(filter(None, folders)))


def _is_for_profiles(name: str) -> bool:
    return not (name in _NOT_INHERITED or name in _SHELL_STATE or name.startswith("AGENTCAL_"))


async def _login_environment(environment: dict[str, str]) -> dict[str, str] | None:
    if not (shell := environment.get("SHELL")):
        return None
    # An interactive profile may hang or start tmux; the login profile alone is then better than nothing.
    attempts = [["-c"]] if Path(shell).name in ("csh", "tcsh") else [["-i", "-l", "-c"], ["-l", "-c"]]
    for options in attempts:
        with suppress(Refusal):
            answer = await run_program([shell, *options, _PRINT], environment, seconds=_PATIENCE_SECONDS)
            if "PATH" in (found := _variables(os.fsdecode(answer.stdout))):
                return found
    return None


def _variables(printed: str) -> dict[str, str]:
    """Parses the output of `env`, ignoring what profiles print before and after it."""
    listing = printed.rpartition(f"{_START}\n")[2]
    entries = listing.split("\0")[:-1] if "\0" in listing else listing.splitlines()
    matches = (re.fullmatch(r"([^\s=]+)=(.*)", entry, re.DOTALL) for entry in entries)
    return {match[1]: match[2] for match in matches if match}
