"""Runs one of a project's commands to its end, confined, and passes on what it prints."""

import os
import re
import subprocess
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.sandbox import Need, in_words
from agentcal_desktop.domain.text import Text
from agentcal_desktop.runner.host import command_argv, command_line
from agentcal_desktop.runner.sandbox.confinement import Confinement
from agentcal_desktop.runner.sandbox.policy import Policy
from agentcal_desktop.services.checks.job import Command

_NOT_STARTED = (126, 127)  # a shell's codes for a program that it cannot run or find
_NO_PROGRAM = re.compile(  # how launchers such as npm and make report a missing program
    r"python[\d.]*: No module named \w+$|^error: (Failed to spawn|no such command)|Missing script:|\] Error 127$",
    re.MULTILINE,
)
_MISSING = Text("The check's program is missing, even without this work. Correct the project's commands.")
_KEPT_BYTES = 1 << 17
_SECONDS_TO_DRAIN = 1.0


@dataclass(frozen=True)
class Ran:
    code: int = 0
    needs: list[Need] = field(default_factory=list)  # what the sandbox refused, even if the command passed
    contacted: list[str] = field(default_factory=list)
    obstacle: str | None = None  # why the command failed, where that may be no fault of the work


def run_command(
    command: Command, folder: Path, environment: dict[str, str], policy: Policy | None, output: IO[bytes]
) -> Ran:
    if not command:
        return Ran()
    argv, tail = command_argv(command, environment), bytearray()
    with Confinement(policy, argv, folder, environment) as confined:
        try:
            process = subprocess.Popen(
                command_line(confined.argv),
                cwd=folder,
                env=confined.environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
        except OSError as error:
            output.write(f"{argv[0]} could not be started: {error.strerror}.\n".encode(errors="replace"))
            output.flush()
            return Ran(_NOT_STARTED[-1], obstacle=_MISSING)
        copying = threading.Thread(target=_copy, args=(process.stdout, output, tail), daemon=True)
        copying.start()
        code = process.wait()
        copying.join(_SECONDS_TO_DRAIN)
        if confined.has_failed:
            raise Conflict("The sandbox could not be started.")
        printed = tail.decode(errors="replace")
        obstacle = _MISSING if code in _NOT_STARTED or (code and _NO_PROGRAM.search(printed[-600:])) else None
        if code and (declined := confined.needs(printed, declined=True)):
            obstacle = Text(
                "The check wants to {needs}, which was rejected for this project.",
                needs=in_words(declined),
            )
            output.write(f"{obstacle}\n".encode(errors="replace"))
            output.flush()
        return Ran(code, confined.needs(printed), confined.contacted, obstacle)


def _copy(source: IO[bytes], target: IO[bytes], tail: bytearray) -> None:
    """Copies a command's output until `target` is closed, and keeps the end in `tail`.

    Outside a private process namespace, a daemon that the command leaves behind keeps the pipe open.
    """
    with source:
        while (chunk := os.read(source.fileno(), 1 << 16)) and not target.closed:
            target.write(chunk)
            target.flush()
            tail += chunk
            del tail[:-_KEPT_BYTES]
