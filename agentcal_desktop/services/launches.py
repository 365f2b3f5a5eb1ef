"""What a runner is given: its spec and its environment."""

import re
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col, select

from agentcal_desktop.assets import RESOURCES
from agentcal_desktop.domain.states import Delivery, Outcome, Permissions, Purpose
from agentcal_desktop.home import Home
from agentcal_desktop.runner.host import shell_argv
from agentcal_desktop.runner.protocol import Spec, Usage
from agentcal_desktop.services.agents import Agents
from agentcal_desktop.services.settings import Settings
from agentcal_desktop.services.workspaces import Workspaces
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.tables import AgentRow, MessageRow, RunRow, TaskRow

_LOOKS_SECRET = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|WEBHOOK", re.IGNORECASE)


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
        environment: dict[str, str],
    ) -> None:
        self._store = store
        self._home = home
        self._settings = settings
        self._agents = agents
        self._workspaces = workspaces
        self._environment = environment

    async def describe(self, run: RunRow) -> Launch:
        with self._store.read() as session:
            task = session.get_one(TaskRow, run.task_id)
        tree, config = self._workspaces.tree(task), self._settings.config
        identity = await self._workspaces.worktrees.repository(tree).missing_identity() if tree else {}
        details: dict[str, Any]
        if run.agent_id:
            argv, environment = self._agents.launch_details(run.agent_id)
            with self._store.read() as session:
                details = _conversation(session, task, run, in_worktree=tree is not None)
        else:
            command = (tree and tree.project.setup_command) or ""
            argv, environment = (
                shell_argv(command) if isinstance(command, str) else command,
                self._environment,
            )
            details = {"driver": "command", "prompt": ""}
        if tree:
            check = tree.project.check_command
            details |= {
                "writable_roots": tree.commit_roots,
                "git_excludes": tree.excludes,
                "allowed_commands": [check if isinstance(check, str) else " ".join(check)] if check else [],
            }
        spec = Spec(
            run_id=run.id,
            task_id=task.id,
            argv=argv,
            cwd=task.worktree_path or "",
            unreadable_paths=[str(self._home.api_file), str(self._home.secrets_file)],
            secret_env=[name for name in environment if _LOOKS_SECRET.search(name)],
            timeout_seconds=task.timeout_seconds or config.timeout_seconds,
            stall_seconds=config.stall_seconds,
            **details,
        )
        return Launch(spec, identity | environment)


def earlier_usage(session: Session, run: RunRow, conversation_id: str | None) -> Usage:
    """What the task's earlier runs had used of this conversation."""
    same = select(RunRow).where(RunRow.task_id == run.task_id, RunRow.number < run.number)
    runs = (
        session.exec(same.where(RunRow.conversation_id == conversation_id)).all() if conversation_id else []
    )
    totals = {}
    for name in ("input_tokens", "output_tokens", "cost_usd"):
        if known := [value for earlier in runs if (value := getattr(earlier, name)) is not None]:
            totals[name] = sum(known)
    return Usage(**totals)


def _conversation(session: Session, task: TaskRow, run: RunRow, in_worktree: bool) -> dict[str, Any]:
    agent = session.get_one(AgentRow, run.agent_id)
    messages = session.exec(
        select(MessageRow).where(MessageRow.task_id == task.id).order_by(col(MessageRow.created_at))
    ).all()
    earlier = session.exec(
        select(RunRow)
        .where(RunRow.task_id == task.id, RunRow.agent_id == agent.id, RunRow.number < run.number)
        .order_by(col(RunRow.number).desc())
    ).all()
    conversation_id = next((one.conversation_id for one in earlier if one.conversation_id), None)
    brief = [
        task.title,
        task.description,
        *(one.text for one in messages if one.delivery == Delivery.DELIVERED),
    ]
    brief_text = "\n\n".join(filter(None, brief))
    guidance = _template("worktree" if in_worktree else "scratch") if agent.type != "command" else ""
    if run.purpose == Purpose.FOLLOW_UP:
        resume_prompt = _template("follow_up")
    else:
        ending = (earlier[0].outcome if earlier else None) or Outcome.LOST
        resume_prompt = _template("resume").format(ending=ending.replace("_", " "), task=brief_text)
    return {
        "driver": agent.type,
        "prompt": f"{brief_text}\n\n{guidance}" if guidance else f"{brief_text}\n",
        "conversation_id": conversation_id,
        "resume_prompt": resume_prompt,
        "prior_usage": earlier_usage(session, run, conversation_id),
        "messages": [
            {"id": one.id, "text": one.text} for one in messages if one.delivery == Delivery.PENDING
        ],
        "model": agent.model,
        "effort": agent.effort,
        "full_access": agent.permissions == Permissions.FULL,
    }


def _template(name: str) -> str:
    return (RESOURCES / "prompts" / f"{name}.md").read_text("utf-8").strip()
