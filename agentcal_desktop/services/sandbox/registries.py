"""Finds where the user's package managers download from, by having each fetch one small package.

Their settings name an index at most. The files often come from another host, which only a download shows.
"""

import asyncio
import shutil
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.services.sandbox.places import Place, ProjectPolicy
from agentcal_desktop.services.support.programs import Finished, run_program

_SECONDS = 20
_PYTHON = (
    "uv pip install --no-deps --target . six",
    "python3 -m pip download --no-deps --retries 0 --only-binary :all: six",
)
# Download commands, by the file that shows a manager to be in use. The first that is installed is run.
_SAMPLES = {
    "package.json": ("npm pack --dry-run --ignore-scripts --fetch-retries 0 ms", "pnpm view ms"),
    "yarn.lock": ("yarn info ms",),
    "pyproject.toml": _PYTHON,
    "requirements.txt": _PYTHON[::-1],
    "setup.py": _PYTHON[::-1],
    "Cargo.toml": ("cargo info --config net.retry=0 itoa",),
    "go.mod": ("go mod download golang.org/x/sync@latest",),
}


async def contacted(
    files: list[str], policy: ProjectPolicy, environment: dict[str, str]
) -> tuple[list[str], bool]:
    """Gives the hosts that the sample downloads contacted, and whether all of them succeeded.

    `files` lists the repository's files. None of its code is run, and its cache is not used.
    """
    names = {PurePosixPath(path).name for path in files if path.count("/") < 2}
    commands = {
        next((one for one in choices if shutil.which(one.split()[0], path=environment["PATH"])), "")
        for name, choices in _SAMPLES.items()
        if name in names
    }
    found = await asyncio.gather(
        *(_fetch(command, policy, environment) for command in sorted(commands - {""}))
    )
    return [host for one in found for host in one.contacted], not any(one.code for one in found)


async def _fetch(command: str, project: ProjectPolicy, environment: dict[str, str]) -> Finished:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name, suppress(Conflict):
        (folder := Path(name, "empty")).mkdir()
        learning = replace(project.learning(), cache=f"{name}/cache")
        policy = learning.for_commands(Place(folder, Path(name)), environment)
        return await run_program(command.split(), environment, folder, seconds=_SECONDS, policy=policy)
    return Finished(1, b"", b"")
