"""Which tasks have changes to show."""

from agentcal_desktop.domain.records import Task


def has_changes(task: Task) -> bool:
    """Whether AgentCal made a branch for the task."""
    return bool(task.branch and task.worktree_path) and not (task.kind.is_external or task.kind.is_read_only)


def has_own_work(task: Task) -> bool:
    """Whether that branch lands, or is put away, by itself. A stage's work goes with its pipeline."""
    return has_changes(task) and task.kind.can_land
