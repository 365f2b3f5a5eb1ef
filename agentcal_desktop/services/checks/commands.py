"""Runs one of a project's commands to its end, confined, and passes on what it prints."""

import os
import subprocess
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.sandbox import Need
from agentcal_desktop.runner.host import command_argv, command_line
from agentcal_desktop.runner.sandbox.confinement import Confinement
from agentcal_desktop.runner.sandbox.policy import Policy
from agentcal_desktop.services.checks.job import Command

NOT_STARTED = (126, 127)  # a shell's codes for a program that it cannot run or find
_KEPT_BYTES = 1 << 17
_SECONDS_TO_DRAIN = 1.0


@dataclass(frozen=True)
class Ran:
    code: int = 0
    needs: list[Need] = field(default_factory=list)  # what it was refused, even if it did without
    contacted: list[str] = field(default_factory=list)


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
            return Ran(NOT_STARTED[-1])
        copying = threading.Thread(target=_copy, args=(process.stdout, output, tail), daemon=True)
        copying.start()
        code = process.wait()
        copying.join(_SECONDS_TO_DRAIN)
        if confined.has_failed:
            raise Conflict("The sandbox could not be started.")
        return Ran(code, confined.needs(tail.decode(errors="replace")), confined.contacted)


def _copy(source: IO[bytes], target: IO[bytes], tail: bytearray) -> None:
    """Outside a private process namespace, a daemon that the command leaves behind keeps the pipe open."""
    with source:
        while (chunk := os.read(source.fileno(), 1 << 16)) and not target.closed:
            target.write(chunk)
            target.flush()
            tail += chunk
            del tail[:-_KEPT_BYTES]
