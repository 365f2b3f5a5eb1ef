"""Runs a project's teardown command in a folder that is about to go. Its failure stops nothing."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from uuid import uuid4

from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.domain.records import Project
from agentcal_desktop.domain.sandbox import Blocked
from agentcal_desktop.domain.text import Text, joined
from agentcal_desktop.runner.host import command_argv
from agentcal_desktop.runner.processes import RUN_MARKER, end_processes
from agentcal_desktop.runner.sandbox.policy import Policy
from agentcal_desktop.services.support.programs import run_program, shown_output

SECONDS = 120


async def tear_down(
    project: Project,
    folder: Path,
    environment: dict[str, str],
    policy: Callable[[], Awaitable[Policy | None]],
) -> str | None:
    """Gives what went wrong, if anything did."""
    if not project.teardown_command:
        return None
    marker, argv = f"teardown-{uuid4()}", command_argv(project.teardown_command, environment)
    try:
        marked = environment | {RUN_MARKER: marker}
        ran = await run_program(argv, marked, folder, seconds=SECONDS, policy=await policy())
    except (Refusal, OSError) as error:
        return Text("The teardown command could not be run to its end. {reason}", reason=str(error))
    finally:
        await asyncio.shield(asyncio.to_thread(end_processes, marker))
    if not ran.code:
        return None
    failed = Text("The teardown command exited with code {code}.", code=ran.code)
    blocked = str(Blocked.of(Text("The teardown command"), ran.needs)) if ran.needs else ""
    return joined("\n", [failed, blocked, shown_output(ran, environment)])
