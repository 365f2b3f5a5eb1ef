"""A planner's graph of tasks: is it sound, and which of its tasks may run side by side."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import PurePosixPath

from agentcal_desktop.domain.errors import Invalid


@dataclass(frozen=True, slots=True, kw_only=True)
class PlannedTask:
    key: str
    title: str
    description: str = ""
    depends_on: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # paths or globs that the task may write; empty means any
    estimate_min: int | None = None


def in_order(tasks: Sequence[PlannedTask], most: int) -> list[PlannedTask]:
    """Sorts tasks after their dependencies. Refuses a graph that cannot be carried out."""
    by_key = {task.key: task for task in tasks}
    if not 1 <= len(tasks) <= most:
        raise Invalid("A plan has 1 to {most} tasks; this one has {count}.", most=most, count=len(tasks))
    for task in tasks:
        if by_key[task.key] is not task:
            raise Invalid('Two tasks have the key "{key}".', key=task.key)
        if unknown := [key for key in task.depends_on if key not in by_key]:
            raise Invalid(
                '"{key}" depends on "{unknown}", which is not in the plan.', key=task.key, unknown=unknown[0]
            )
    try:
        return [by_key[key] for key in TopologicalSorter({t.key: t.depends_on for t in tasks}).static_order()]
    except CycleError as error:
        raise Invalid("The dependencies form a cycle: {cycle}.", cycle=" → ".join(error.args[1])) from None


def without_collisions(tasks: Sequence[PlannedTask]) -> list[PlannedTask]:
    """Adds the dependencies that keep two tasks from writing the same file at once."""
    ordered: list[PlannedTask] = []
    ancestors: dict[str, set[str]] = {}
    for task in in_order(tasks, len(tasks)):
        parents = list(dict.fromkeys(task.depends_on))
        above = set(parents).union(*(ancestors[key] for key in parents))
        for earlier in reversed(ordered):
            if earlier.key not in above and may_overlap(task.files, earlier.files):
                parents.append(earlier.key)
                above |= {earlier.key, *ancestors[earlier.key]}
        ancestors[task.key] = above
        ordered.append(replace(task, depends_on=parents))
    return ordered


def may_overlap(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether two lists of globs may match one file.

    Errs towards yes: a glob stands for the whole folder above its first wildcard.
    """
    ones, others = ([_fixed_part(pattern) for pattern in files or ["*"]] for files in (first, second))
    return any(one[: len(other)] == other[: len(one)] for one in ones for other in others)


def _fixed_part(pattern: str) -> tuple[str, ...]:
    parts = PurePosixPath(pattern.strip().replace("\\", "/").casefold().lstrip("/")).parts
    return parts[: next((n for n, part in enumerate(parts) if re.search(r"[*?[{]|^\.\.$", part)), len(parts))]
