"""The environment that agents and git are started with."""

import os
import re

from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.runner.processes import RUN_MARKER
from agentcal_desktop.services.programs import run_program

# These would point a child at another repository, another run, or the home that holds the API token.
_NOT_INHERITED = {
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "AGENTCAL_HOME",
    "AGENTCAL_TASK_ID",
    RUN_MARKER,
    "PYSIDE6_OPTION_PYTHON_ENUM",  # set by importing Qt, which a bundle does even for `serve`
}


def inherited() -> dict[str, str]:
    return {"PATH": os.defpath} | {
        name: value for name, value in os.environ.items() if name not in _NOT_INHERITED
    }


def discovery_allowed() -> bool:
    return os.environ.get("AGENTCAL_NO_DISCOVERY", "") in ("", "0")


async def add_login_path(environment: dict[str, str]) -> None:
    """An app started from the desktop has a bare PATH; version managers set the real one in shell profiles."""
    if not (shell := environment.get("SHELL")):
        return
    try:
        # `env` prints PATH the same way in every shell, fish included.
        answer = await run_program([shell, "-i", "-l", "-c", "echo; env"], environment, seconds=10)
    except Refusal:
        return
    if found := re.findall(r"^PATH=(.*)$", answer.text, re.MULTILINE):
        folders = [*found[-1].split(os.pathsep), *environment["PATH"].split(os.pathsep)]
        environment["PATH"] = os.pathsep.join(dict.fromkeys(filter(None, folders)))
