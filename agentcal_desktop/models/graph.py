"""Which tasks the dependency graph shows."""

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from agentcal_desktop.domain.graph import find_cycle
from agentcal_desktop.domain.records import Task

if TYPE_CHECKING:
    from agentcal_desktop.services.engine import Engine


def graph_tasks(engine: "Engine", project_id: str | None, *, recent: bool) -> list[Task]:
    """Unfinished tasks, with `recent` the last day's dependents too, and whatever these wait for."""
    tasks = engine.tasks.active()
    if recent:
        now = datetime.now(UTC)
        tasks += [task for task in engine.tasks.between(now - timedelta(days=1), now) if task.depends_on]
    shown = {task.id: task for task in tasks if project_id in (None, task.project_id)}
    parents = {parent for task in shown.values() for parent in task.depends_on}.difference(shown)
    found = [*shown.values(), *engine.tasks.many(parents)]
    return sorted(found, key=lambda task: (task.created_at, task.id))


def cycle_through(engine: "Engine", parent_id: str, child_id: str) -> list[Task]:
    """The loop that this dependency would close, in the direction of the arrows; empty if there is none."""
    path = find_cycle(child_id, [parent_id], lambda task_id: engine.tasks.get(task_id).depends_on)
    return engine.tasks.many(reversed(path))
