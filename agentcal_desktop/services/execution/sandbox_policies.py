"""The policy of one run, an agent's or a set-up's, as fields of its spec."""

import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from agentcal_desktop.runner.host import command_argv, module_argv
from agentcal_desktop.runner.sandbox.policy import Access, Policy
from agentcal_desktop.services.execution.workspaces import Workspaces
from agentcal_desktop.services.git.checkouts.worktree import Worktree
from agentcal_desktop.services.sandbox import claude_files, toolchains
from agentcal_desktop.services.sandbox.places import Place
from agentcal_desktop.services.sandbox.policies import showing
from agentcal_desktop.services.sandbox.service import Sandboxes
from agentcal_desktop.services.sandbox.worktree import place_of
from agentcal_desktop.services.tasks.prompts import template
from agentcal_desktop.store.tables import TaskRow


class RunPolicies:
    def __init__(self, sandboxes: Sandboxes, workspaces: Workspaces, environment: dict[str, str]) -> None:
        self._sandboxes = sandboxes
        self._workspaces = workspaces
        self._environment = environment

    async def for_setup(self, task: TaskRow, tree: Worktree) -> Policy | None:
        sandboxes, project = self._sandboxes, tree.project
        if not sandboxes.confines(project):
            return None
        policy = await sandboxes.policy(project, task.id)
        if sandboxes.may_learn(project) and await self._workspaces.is_untouched(task):
            policy = policy.learning()
        else:
            sandboxes.lend_cache(project)
        await self._workspaces.lend(task, for_setup=True)
        place = replace(place_of(tree), may_configure_git=True)
        return policy.for_commands(place, self._environment, afresh=True)

    async def for_agent(
        self,
        task: TaskRow,
        tree: Worktree | None,
        run_folder: Path,
        argv: list[str],
        environment: dict[str, str],
    ) -> Policy:
        place = (
            place_of(tree) if tree else Place(Path(task.worktree_path or ""), run_folder.parent / "sandbox")
        )
        if sys.platform == "win32":  # Codex alone has a sandbox there, and no gateway can serve it
            return Policy(has_network=False).allowing(
                Access.WRITE, *filter(None, [place.folder, place.private_git])
            )
        # An agent may have a HOME of its own for its login. Tools and their settings are in the user's HOME.
        sandboxes, own_home = self._sandboxes, environment.get("HOME") or str(Path.home())
        environment = environment | {"HOME": self._environment.get("HOME") or str(Path.home())}
        if tree:
            await sandboxes.find_registries(tree.project)
            policy = await sandboxes.policy(self._workspaces.project(task), task.id, environment)
        else:
            policy = await sandboxes.scratch_policy(task.id, environment)
        # A CLI starts parts of itself inside its sandbox.
        programs = list(toolchains.of_programs(word for word in argv if Path(word).is_absolute()))
        return showing(policy.for_commands(place, environment).allowing(Access.HIDDEN, own_home), programs)

    async def in_repository(
        self, tree: Worktree, run_folder: Path, conversation: dict[str, Any], has_sandbox: bool
    ) -> dict[str, Any]:
        """Gives the spec fields that keep a confined agent that may write from having its code run unconfined."""
        project, fields = tree.project, dict[str, Any]()
        is_confined = self._sandboxes.confines(project)
        is_allowed_out = not is_confined and (project.runs_without_sandbox or not project.sandbox.enabled)
        if conversation["driver"] == "claude" and not is_allowed_out:
            folders = self._workspaces.folders
            git, repository = await folders.inside(tree), folders.repository(tree)
            fields["replaces_repository_settings"] = await claude_files.write(
                git, repository, tree, run_folder
            )
        if not (check := project.check_command):
            return fields
        if is_allowed_out:
            fields["allowed_commands"] = [check if isinstance(check, str) else " ".join(check)]
        elif is_confined and not has_sandbox:
            wrapper = [*module_argv("agentcal_desktop.runner.sandbox"), str(run_folder)]
            script = tree.notes / "check"
            script.write_text(
                f"#!/bin/sh\nexec {shlex.join(wrapper + command_argv(check, self._environment))}\n"
            )
            script.chmod(0o700)
            fields["allowed_commands"] = [command := shlex.quote(str(script))]
            hint = template("confined_check").format(command=command)
            fields["prompt"] = f"{conversation['prompt']}\n\n{hint}"
        return fields
