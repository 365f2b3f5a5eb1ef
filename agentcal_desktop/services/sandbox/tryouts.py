"""Tries a project's commands on its base, as a check would run them, to see what the sandbox keeps from them."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.records import Project
from agentcal_desktop.domain.sandbox import Need, TriedCommand, Tryout
from agentcal_desktop.runner.host import command_argv
from agentcal_desktop.runner.processes import RUN_MARKER, end_processes
from agentcal_desktop.runner.sandbox.policy import Policy
from agentcal_desktop.runner.sandbox.variables import secret_names
from agentcal_desktop.runner.text import Masker, plain, storable
from agentcal_desktop.services.checkouts.private_git import remove
from agentcal_desktop.services.checks.pool import CleanCheckout
from agentcal_desktop.services.feature import Feature
from agentcal_desktop.services.programs import Finished, TimedOut, run_program
from agentcal_desktop.services.sandbox.policies import reaching
from agentcal_desktop.services.worktrees import base_tip, no_base

_SECONDS_TO_STAY_UP = 4  # a run command that lasts this long has started
_LONGEST_OUTPUT = 6000


class Tryouts(Feature):
    async def run(self, project: Project, on_step: Callable[[str], None] | None = None) -> Tryout:
        """The project need not be saved. Nothing is stored, and its cache is not used."""
        engine, marker = self.engine, f"tryout-{uuid4()}"
        engine.sandboxes.require_consent(project)
        folder = engine.home.tryouts / marker
        try:
            return await self._try(project, folder, engine.environment | {RUN_MARKER: marker}, on_step)
        finally:
            await asyncio.shield(asyncio.to_thread(_clear_away, folder))

    def start(self) -> None:
        for folder in self.engine.home.tryouts.glob("*"):  # left by a crash
            self.engine.background.spawn("Cleaning up", asyncio.to_thread(_clear_away, folder))

    async def _try(
        self,
        project: Project,
        folder: Path,
        environment: dict[str, str],
        on_step: Callable[[str], None] | None,
    ) -> Tryout:
        engine = self.engine
        recipe = await engine.checks.recipe(project)
        if (base := await base_tip(recipe.git, project)) is None:
            raise no_base(project)
        job = await engine.checks.job(recipe, base, base, trying_in=folder)
        checkout = CleanCheckout(folder, job, environment)
        await checkout.check_out(base)
        policy, tried, blocked, hosts = checkout.policy(), list[TriedCommand](), list[Need](), list[str]()
        commands = {
            "setup": project.setup_command,
            "check": project.check_command,
            "run": project.run_command,
        }
        for purpose, command in commands.items():
            if not command or (tried and tried[0].purpose == "setup" and not tried[0].succeeded):
                continue
            if on_step:
                on_step(purpose)
            began = time.monotonic()
            seconds = _SECONDS_TO_STAY_UP if purpose == "run" else project.check_timeout_seconds
            own = policy and replace(reaching(policy, hosts), learns=purpose == "setup", declined=[])
            ran = await _run(command, checkout, own, seconds, stays_up=purpose == "run")
            blocked += ran.needs
            hosts += ran.contacted
            output = _shown(ran, environment)
            tried.append(
                TriedCommand(
                    purpose=purpose, succeeded=not ran.code, seconds=time.monotonic() - began, output=output
                )
            )
        return Tryout(
            commands=tried, blocked=list(dict.fromkeys(blocked)), hosts=hosts, confined=bool(policy)
        )


async def _run(
    command: str | list[str], checkout: CleanCheckout, policy: Policy | None, seconds: float, stays_up: bool
) -> Finished:
    environment = checkout.environment
    try:
        argv = command_argv(command, environment)
        return await run_program(argv, environment, checkout.folder, seconds=seconds, policy=policy)
    except TimedOut as late:
        if stays_up:
            return replace(late.so_far, code=0, needs=[])
        return replace(late.so_far, stderr=late.so_far.stderr + f"\n{late}".encode())
    except Conflict as refusal:
        return Finished(1, b"", str(refusal).encode())


def _shown(ran: Finished, environment: dict[str, str]) -> str:
    mask = Masker(environment[name] for name in secret_names(environment))
    printed = b"\n".join(part[-_LONGEST_OUTPUT:].strip() for part in (ran.stdout, ran.stderr) if part.strip())
    return storable(mask("\n".join(map(plain, printed.decode(errors="replace").split("\n")))))


def _clear_away(folder: Path) -> None:
    end_processes(folder.name)
    remove(folder)
