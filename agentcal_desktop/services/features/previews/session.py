"""One start of an app: its set-up, its run command, and the clean-up after them. Each command has a runner."""

import asyncio
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil

from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.domain.events import PreviewUpdated
from agentcal_desktop.domain.previews import Preview, PreviewState
from agentcal_desktop.domain.states import Outcome
from agentcal_desktop.domain.text import Text, first_line_of, joined
from agentcal_desktop.runner.folder import RunFolder
from agentcal_desktop.runner.host import command_argv
from agentcal_desktop.runner.processes import identify
from agentcal_desktop.runner.protocol import Result, Spec
from agentcal_desktop.runner.sandbox.policy import Policy
from agentcal_desktop.runner.sandbox.variables import secret_names
from agentcal_desktop.services.core import Core
from agentcal_desktop.services.features.previews.output import Output
from agentcal_desktop.services.features.previews.sites import Site
from agentcal_desktop.services.machines.interface import RunHandle
from agentcal_desktop.services.projects.hosts import learn
from agentcal_desktop.services.sandbox import ports
from agentcal_desktop.store.tables import new_id

_LOOK_EVERY = 0.1
_SECONDS_TO_STOP = 8
_NO_LIMIT = 1e9
_FOR_SERVERS = {
    "PYTHONUNBUFFERED": "1",
    "BROWSER": "none",  # AgentCal opens the browser itself
    # The sandbox would block these calls home, and report them as something that the app lacks.
    "npm_config_update_notifier": "false",
    "NEXT_TELEMETRY_DISABLED": "1",
    "DO_NOT_TRACK": "1",
}


class Session:
    def __init__(self, core: Core, preview: Preview, site: Site, folder: Path) -> None:
        self._core, self._folder = core, folder
        self.preview, self.site, self.output = preview, site, Output()
        self._stop_by: float | None = None

    @property
    def is_stopping(self) -> bool:
        return self._stop_by is not None

    def stop(self) -> None:
        if self.preview.state.is_live and self._stop_by is None:
            self._stop_by = asyncio.get_running_loop().time() + _SECONDS_TO_STOP
            self._change(state=PreviewState.STOPPING)

    def announce(self) -> None:
        with self._core.store.write() as transaction:
            transaction.emit(
                PreviewUpdated(self.preview.project_id, self.preview.task_id, self.preview.state)
            )

    def set_outdated(self, outdated: bool) -> None:
        self._change(outdated=outdated)

    async def carry_out(self) -> None:
        """If this is cancelled, the processes end at once and the next start of AgentCal cleans up."""
        state, problem = PreviewState.FAILED, None
        try:
            try:
                problem = await self._run_commands()
            except (Refusal, OSError) as error:
                problem = str(error)
            state = (
                PreviewState.STOPPED
                if self._stop_by
                else PreviewState.FAILED
                if problem
                else PreviewState.ENDED
            )
            note = await self.site.settle()
            problem = joined("\n", [None if self._stop_by else problem, note]) or None
            await asyncio.to_thread(shutil.rmtree, self._folder, ignore_errors=True)
        finally:
            self.site.release()
            self.preview = replace(
                self.preview, state=state, problem=problem, address=None, other_addresses=[]
            )
            self.announce()

    async def _run_commands(self) -> str | None:
        """Gives what went wrong, if anything did."""
        site, project = self.site, self.site.project
        if await site.prepare() and project.setup_command and not self._stop_by:
            self._change(state=PreviewState.SETTING_UP)
            limit = self._core.settings.config.timeout_seconds
            failure = await self._run("command", project.setup_command, await site.begin_setup(), limit)
            if failure:
                return Text("The set-up command failed. {reason}", reason=failure)
        if self._stop_by:
            return None
        self._change(state=PreviewState.STARTING)
        return await self._run("serve", project.run_command, await site.begin_run(), _NO_LIMIT)

    async def _run(
        self, driver: str, command: str | list[str] | None, policy: Policy | None, seconds: float
    ) -> str | None:
        site = self.site
        first = int(site.environment[ports.VARIABLE])
        environment = site.environment | (_FOR_SERVERS | {"PORT": str(first)} if driver == "serve" else {})
        spec = Spec(
            run_id=new_id(),
            task_id=environment.get("AGENTCAL_TASK_ID", ""),
            driver=driver,
            argv=command_argv(command, environment),
            cwd=str(site.folder),
            prompt="",
            policy=policy,
            secret_env=secret_names(environment),
            ports=list(range(first, first + ports.BLOCK)),
            ends_with=identify([psutil.Process()]),
            timeout_seconds=seconds,
            stall_seconds=seconds,
        )
        self.output.add(f"$ {command if isinstance(command, str) else ' '.join(spec.argv)}")
        run = self._core.machine.run(spec.run_id, RunFolder(self._folder / spec.run_id))
        await run.launch(spec, environment)
        try:
            await self._follow(run)
        finally:
            if not run.folder.has_result():
                await asyncio.shield(run.kill())
        self.output.follow(run.folder.events_path)
        return self._failure(result_of(run.folder))

    async def _follow(self, run: RunHandle) -> None:
        is_told = False
        while run.is_alive():
            if self._stop_by is None:
                self._note_serving(run.folder)
            elif asyncio.get_running_loop().time() > self._stop_by:
                return
            elif not is_told:
                is_told = True
                with suppress(OSError):
                    run.signal({"kind": "stop"})
            await asyncio.sleep(_LOOK_EVERY)
            self.output.follow(run.folder.events_path)

    def _note_serving(self, folder: RunFolder) -> None:
        if self.preview.state in (PreviewState.STARTING, PreviewState.SERVING):
            serving = folder.read_serving()
            self._change(
                state=PreviewState.SERVING if serving.addresses else PreviewState.STARTING,
                address=next(iter(serving.addresses), None),
                other_addresses=serving.addresses[1:],
                blocked=list(dict.fromkeys([*self.preview.blocked, *serving.needs])),
            )

    def _failure(self, result: Result | None) -> str | None:
        if result is None:
            return Text("The command's runner ended without a result.")
        self._change(blocked=list(dict.fromkeys([*self.preview.blocked, *result.needs])))
        if result.contacted:
            with self._core.store.write() as transaction:
                learn(transaction, self.preview.project_id, result.contacted)
        # The rest of the error repeats the end of the output.
        return None if result.outcome is Outcome.SUCCEEDED else first_line_of(result.error or "")

    def _change(self, **fields: Any) -> None:
        if (changed := replace(self.preview, **fields)) != self.preview:
            self.preview = changed
            self.announce()


def result_of(folder: RunFolder) -> Result | None:
    with suppress(ValueError):
        return folder.read_result()
    return None
