"""Who reviews a task, and what each has said."""

from typing import TYPE_CHECKING

from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.states import TaskKind

if TYPE_CHECKING:
    from agentcal_desktop.services.engine import Engine

_ALWAYS_LISTED = {"codex", "gemini", "claude"}


def real_reviews(engine: "Engine", task: Task) -> dict[str, str]:
    """`task.reviews` lists three names as pending whether or not they review. In a swarm they all do."""
    if task.kind is TaskKind.SWARM:
        return dict(task.reviews) if task.pr_number or set(task.reviews.values()) != {"pending"} else {}
    absent = _ALWAYS_LISTED - {verdict.agent_type for verdict in engine.reviews.verdicts(task.id)}
    return {name: state for name, state in task.reviews.items() if state != "pending" or name not in absent}
