"""What a runner is given: its spec and its environment."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sqlmodel import col, select

from agentcal_desktop.domain.states import CHORES, Delivery, Permissions, Purpose
from agentcal_desktop.home import Home
from agentcal_desktop.runner.host import command_argv, module_argv
from agentcal_desktop.runner.protocol import Spec
from agentcal_desktop.runner.sandbox.policy import Access, Policy
from agentcal_desktop.runner.sandbox.variables import secret_names
from agentcal_desktop.services import prompts
from agentcal_desktop.services.agents import Agents
from agentcal_desktop.services.checkouts.worktree import Worktree, ignore_pattern
from agentcal_desktop.services.checks.service import Checks
from agentcal_desktop.services.courses import Courses
from agentcal_desktop.services.endings import earlier_usage
from agentcal_desktop.services.messages import all_messages
from agentcal_desktop.services.sandbox import toolchains
from agentcal_desktop.services.sandbox.places import Place
from agentcal_desktop.services.sandbox.policies import showing
from agentcal_desktop.services.sandbox.service import Sandboxes
from agentcal_desktop.services.sandbox.worktree import place_of
from agentcal_desktop.services.settings import Settings
from agentcal_desktop.services.workspaces import Workspaces
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.tables import AgentRow, RunRow, TaskRow


@dataclass(frozen=True)
class Launch:
    spec: Spec
    environment: dict[str, str]


class Launches:
    def __init__(
        self,
        store: Store,
        home: Home,
        settings: Settings,
        agents: Agents,
        workspaces: Workspaces,
        courses: Courses,
        checks: Checks,
        sandboxes: Sandboxes,
        environment: dict[str, str],
    ) -> None:
        self._store = store
        self._home = home
        self._settings = settings
        self._agents = agents
        self._workspaces = workspaces
        self._courses = courses
        self._checks = checks
        self._sandboxes = sandboxes
        self._environment = environment
        # Each gives a part of an agent's prompt, or "". After a crash one may be asked twice for a run.
        self.briefings: list[Callable[[TaskRow, RunRow], Awaitable[str]]] = []
        # Is given the run's folder, and gives `Spec.skills_folder`.
        self.offer_skills: Callable[[TaskRow, Path], Awaitable[Path | None]] | None = None

    async def describe(self, run: RunRow, folder: Path) -> Launch:
        with self._store.read() as session:
            task = session.get_one(TaskRow, run.task_id)
        tree, config = self._workspaces.tree(task), self._settings.config
        identity = await (await self._workspaces.worktrees.inside(tree)).missing_identity() if tree else {}
        timeout = task.timeout_seconds or config.timeout_seconds
        details: dict[str, Any] = {"driver": "command", "prompt": ""}
        environment = self._environment
        if run.agent_id:
            argv, environment = self._agents.launch_details(run.agent_id)
            details = await self._conversation(task, run, folder, in_worktree=tree is not None)
            if (tree := await self._workspaces.lend(task)) and tree.branch:
                details |= self._for_committing(tree)
            if tree:
                self._sandboxes.lend_cache(tree.project)
            place = (
                place_of(tree) if tree else Place(Path(task.worktree_path or ""), folder.parent / "sandbox")
            )
            if details["driver"] != "command" and (details["read_only"] or not details["full_access"]):
                details["policy"] = await self._for_agent(task, place, argv, environment)
        elif tree and run.purpose == Purpose.SETUP:
            argv, place = command_argv(tree.project.setup_command, environment), place_of(tree)
            details["policy"] = await self._for_setup(task, tree)
        else:
            project, place = self._workspaces.project(task), None
            recipe = await self._checks.recipe(project)
            job = await self._checks.job(recipe, task.head_commit or "", task.base_commit or "", task.id)
            argv, timeout = job.write(folder), project.check_timeout_seconds
        if tree and place:
            environment = environment | self._sandboxes.port_variable(place.notes)
        spec = Spec(
            run_id=run.id,
            task_id=task.id,
            argv=argv,
            cwd=task.worktree_path or "",
            unreadable_paths=[str(self._home.api_file), str(self._home.secrets_file)],
            secret_env=secret_names(environment),
            timeout_seconds=timeout,
            stall_seconds=config.stall_seconds if run.agent_id else timeout,  # a build may well be silent
            **details,
        )
        return Launch(spec, identity | environment)

    async def _for_agent(
        self, task: TaskRow, place: Place, argv: list[str], environment: dict[str, str]
    ) -> Policy:
        # An agent may have a HOME of its own for its login. The tools and their settings are in the user's.
        sandboxes, own_home = self._sandboxes, environment.get("HOME") or str(Path.home())
        environment = environment | {"HOME": self._environment.get("HOME") or str(Path.home())}
        if task.project_id:
            await sandboxes.find_registries(self._workspaces.project(task))
            policy = await sandboxes.policy(self._workspaces.project(task), task.id, environment)
        else:
            policy = await sandboxes.scratch_policy(task.id, environment)
        # A CLI starts parts of itself inside its sandbox.
        programs = list(toolchains.of_programs(word for word in argv if Path(word).is_absolute()))
        return showing(policy.for_commands(place, environment).allowing(Access.HIDDEN, own_home), programs)

    async def _for_setup(self, task: TaskRow, tree: Worktree) -> Policy | None:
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

    def _for_committing(self, tree: Worktree) -> dict[str, Any]:
        check = tree.project.check_command
        return {
            "git_excludes": list(map(ignore_pattern, self._workspaces.not_to_commit(tree))),
            "allowed_commands": [check if isinstance(check, str) else " ".join(check)] if check else [],
        }

    async def _conversation(
        self, task: TaskRow, run: RunRow, folder: Path, in_worktree: bool
    ) -> dict[str, Any]:
        course = self._courses.of(task)
        briefings = [await briefing(task, run) for briefing in self.briefings]
        skills = await self.offer_skills(task, folder) if self.offer_skills else None
        with self._store.read() as session:
            agent = session.get_one(AgentRow, run.agent_id)
            messages = all_messages(session, task.id)
            before = select(RunRow).where(RunRow.task_id == task.id, RunRow.number < run.number)
            earlier = session.exec(before.order_by(col(RunRow.number))).all()
            own = (one.conversation_id for one in reversed(earlier) if one.agent_id == agent.id)
            conversation_id = next(filter(None, own), None)
            prior_usage = earlier_usage(session, run, conversation_id)
        place = "read_only" if course.read_only else "worktree" if in_worktree else "scratch"
        guidance = "" if agent.type == "command" else prompts.template(place)
        prompt, resume_prompt = prompts.compose(task, run, earlier, messages, course, briefings, guidance)
        tools_argv = [*module_argv("agentcal_desktop.services.run_tools"), str(folder)]
        return {
            "driver": agent.type,
            "prompt": prompt,
            "conversation_id": conversation_id,
            "resume_prompt": resume_prompt,
            "prior_usage": prior_usage,
            "messages": [
                {"id": one.id, "text": one.text} for one in messages if one.delivery == Delivery.PENDING
            ],
            "model": course.model or agent.model,
            "effort": course.effort or agent.effort,
            "full_access": agent.permissions == Permissions.FULL,
            "read_only": course.read_only,
            "allowed_tools": course.allowed_tools,
            "granted": task.granted or [],
            "output_schema": course.answer.model_json_schema() if course.answer else None,
            "tools_argv": None if task.kind in CHORES else tools_argv,
            "may_ask": course.may_ask,
            "skills_folder": skills and str(skills),
        }
