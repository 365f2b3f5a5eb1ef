"""Checks that belong to no task: one at a time in each project. Like any run, one outlives the app."""

import asyncio
import shutil
from collections import defaultdict
from contextlib import suppress

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.sandbox import Blocked
from agentcal_desktop.domain.states import Outcome
from agentcal_desktop.home import Home
from agentcal_desktop.runner.folder import RunFolder
from agentcal_desktop.runner.processes import end_run
from agentcal_desktop.runner.protocol import Result, Spec
from agentcal_desktop.runner.sandbox.variables import secret_names
from agentcal_desktop.services.checks.job import Job
from agentcal_desktop.services.checks.service import Checks, Recipe
from agentcal_desktop.services.programs import start_runner
from agentcal_desktop.services.sandbox.asking import ask
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.tables import new_id

_LOOK_EVERY = 0.2


class CheckRuns:
    def __init__(self, store: Store, home: Home, checks: Checks, environment: dict[str, str]) -> None:
        self._store = store
        self._home = home
        self._checks = checks
        self._environment = environment
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def run(self, recipe: Recipe, commit: str, baseline: str) -> None:
        """Returns once there is a verdict, or it was stopped. Raises if the check cannot be run at all."""
        try:
            await self._run(recipe, commit, baseline)
        except Blocked as blocked:
            with self._store.write() as transaction:
                ask(transaction, recipe.project.id, blocked)
            raise

    async def _run(self, recipe: Recipe, commit: str, baseline: str) -> None:
        project, folder = recipe.project, self._folder(recipe.project.id)
        async with self._locks[project.id]:
            job, left = await self._checks.job(recipe, commit, baseline), Job.read(folder.path)
            if left and (left.tree, left.recipe) != (job.tree, job.recipe):
                await asyncio.to_thread(end_run, folder)
            with suppress(Blocked):
                await self._collect(project.id)  # what the app's last start left
            if self._checks.verdict(recipe, job.tree):
                return
            limit = project.check_timeout_seconds
            spec = Spec(
                run_id=new_id(),
                task_id="",
                driver="command",
                argv=job.write(folder.path),
                cwd=str(folder.path),
                prompt="",
                secret_env=secret_names(self._environment),
                timeout_seconds=limit,
                stall_seconds=limit,
            )
            folder.write_spec(spec)
            await asyncio.shield(start_runner(folder.path, self._environment))
            result = await self._collect(project.id)
        if not (self._checks.verdict(recipe, job.tree) or (result and result.outcome is Outcome.KILLED)):
            raise Conflict(
                f"The check could not be run. {result.message or result.error if result else ''}".strip()
            )

    def stop(self, project_id: str) -> None:
        if (folder := self._folder(project_id)).has_spec():
            folder.send({"kind": "stop"})

    async def _collect(self, project_id: str) -> Result | None:
        folder, result, trial = self._folder(project_id), None, None
        while folder.is_alive():  # an adopted runner is no child of ours
            await asyncio.sleep(_LOOK_EVERY)
        with suppress(ValueError):
            result = folder.read_result()
        if result:
            with self._store.write() as transaction:
                trial = self._checks.record(transaction, project_id, folder.path, result)
        elif folder.has_spec():
            await asyncio.to_thread(end_run, folder)
        shutil.rmtree(folder.path, ignore_errors=True)
        if trial and trial.needs and not trial.succeeded:
            raise Blocked.of("The project's check", trial.needs)
        return result

    def _folder(self, project_id: str) -> RunFolder:
        return RunFolder(self._home.checks / project_id / "run")
