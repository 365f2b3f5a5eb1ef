"""The demo home: a sample repository, two weeks of made-up history, and work for the built-in agent."""

import random
import shutil
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Any

from agentcal_desktop.assets import RESOURCES
from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.domain.records import Agent, Project
from agentcal_desktop.domain.states import Outcome, Purpose, Status
from agentcal_desktop.runner.host import module_argv
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.git import Git
from agentcal_desktop.services.inputs import AgentInput, ConfigInput, ProjectInput, TaskInput
from agentcal_desktop.services.pipelines.specs import PipelineInput
from agentcal_desktop.services.schedules.inputs import ScheduleInput
from agentcal_desktop.store.tables import RunRow, TaskRow

_SECONDS_A_STEP = {"Demo builder": 3, "Demo fixer": 8, "Demo writer": 1.5}
_DAYS_OF_HISTORY = 14
_PAST_WORK = (
    "Cache the forecast for ten minutes",
    "Fix rounding of wind speeds",
    "Add a --units flag",
    "Retry when the station times out",
    "Document the station format",
    "Split the parser from the client",
    "Test dates across midnight",
    "Upgrade the dependencies",
    "Show sunrise and sunset",
    "Remove the unused exporter",
    "Speed up the hourly table",
    "Translate the help text",
    "Handle stations without rain data",
)


async def prepare_demo(engine: Engine) -> None:
    """Fills the home the first time. Later it only points the agents at this installation."""
    known = {agent.name: agent for agent in engine.agents.all()}
    agents = []
    for name, pace in _SECONDS_A_STEP.items():
        command = [*module_argv("agentcal_desktop.runner.demo_agent"), str(pace)]
        given = AgentInput.parse({"name": name, "type": "command", "command": command})
        agents.append(
            engine.agents.update(known[name].id, given) if name in known else engine.agents.create(given)
        )
    if engine.tasks.matching_ids(TaskQuery(limit=1)):
        return
    engine.settings.update(
        ConfigInput.parse({"agent_memory_mb": 64, "min_free_memory_mb": 0, "keep_awake": False})
    )
    project = next(iter(engine.projects.all()), None) or await _add_project(engine)
    _write_history(engine, project, agents)
    await _queue_work(engine, agents)


async def _add_project(engine: Engine) -> Project:
    folder = engine.home.root / "weather-station"
    shutil.copytree(RESOURCES / "demo", folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    git = Git(Path(folder), engine.environment)
    await git("init", "--quiet", "--initial-branch=main")
    await git("add", "--all")
    await (await git.able_to_commit())(
        "commit", "--quiet", "--allow-empty", "-m", "Start the weather station"
    )
    return await engine.projects.create(ProjectInput.parse({"path": str(folder), "name": "Weather station"}))


def _write_history(engine: Engine, project: Project, agents: list[Agent]) -> None:
    chance, now, numbers = random.Random(7), datetime.now(UTC), count()
    midnight = now.astimezone(engine.store.zone).replace(hour=0, minute=0, second=0, microsecond=0)
    with engine.store.write() as transaction:
        for days_ago in range(_DAYS_OF_HISTORY, -1, -1):
            start = (midnight - timedelta(days=days_ago, minutes=-chance.randrange(30, 300, 15))).astimezone(
                UTC
            )
            while (minutes := chance.randrange(45, 135, 15)) and start < midnight - timedelta(
                days_ago - 0.85
            ):
                if (end := start + timedelta(minutes=minutes)) > now:
                    break
                agent, failed, tokens = chance.choice(agents), chance.random() < 0.12, minutes * 4000
                shared: dict[str, Any] = {"agent_id": agent.id, "started_at": start, "cost_usd": minutes / 60}
                task = TaskRow(
                    title=_PAST_WORK[next(numbers) % len(_PAST_WORK)],
                    description="Made-up history for the demo. It has no branch and no log.",
                    status=Status.FAILED if failed else Status.COMPLETED,
                    error="The sample check failed." if failed else None,
                    project_id=project.id,
                    agent_type=agent.type,
                    created_at=start,
                    completed_at=end,
                    actual_duration_min=minutes,
                    tokens=tokens,
                    **shared,
                )
                transaction.add_task(task)
                transaction.session.flush()
                run = RunRow(task_id=task.id, number=1, purpose=Purpose.AGENT, ended_at=end, **shared)
                run.outcome = Outcome.FAILED if failed else Outcome.SUCCEEDED
                run.input_tokens, run.output_tokens = tokens * 9 // 10, tokens // 10
                transaction.session.add(run)
                transaction.count_run(run)
                start = end + timedelta(minutes=chance.randrange(30, 210, 15))


async def _queue_work(engine: Engine, agents: list[Agent]) -> None:
    builder, fixer, writer = agents
    next_hour = datetime.now(UTC).replace(minute=0, second=0, microsecond=0) + timedelta(hours=1)

    def add(title: str, agent: Agent, minutes: int, **more: Any) -> str:
        text = (
            "The demo agent works on this in its own worktree, and commits a note there. Try redirecting it."
        )
        fields = {
            "title": title,
            "description": text,
            "agent_id": agent.id,
            "estimated_duration_min": minutes,
        }
        return engine.tasks.create(TaskInput.parse(fields | more)).id

    first = add("Add humidity to the report", builder, 45, priority="high")
    add("Describe humidity in the manual", writer, 45, depends_on=[first])
    add("Fix the crash on an empty station list", fixer, 60)
    later = add("Store readings in SQLite", builder, 90, scheduled_at=next_hour + timedelta(hours=2))
    add("Chart the last seven days", fixer, 60, depends_on=[later])
    add("Write the release notes", writer, 45, scheduled_at=next_hour + timedelta(hours=22))
    add("Support a second weather service", builder, 120, hold=True)
    nightly = {"name": "Audit the dependencies", "cron_expr": "0 2 * * 1-5", "agent_id": fixer.id}
    await engine.schedules.create(ScheduleInput.parse(nightly))
    pipeline = {
        "title": "Warn of storms",
        "description": "Warn when the wind passes 60 km/h.",
        "agent_id": writer.id,
    }
    engine.pipelines.create(PipelineInput.parse(pipeline | {"template": "software-factory"}))
