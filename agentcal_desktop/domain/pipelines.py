"""Pipelines as the window and the API see them."""

from dataclasses import dataclass
from typing import Literal

from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.task_graph import PlannedTask

LibraryKind = Literal["templates", "roles"]

PLAN_IT_FOR_ME = "swarm"  # the template whose first stage plans the others


@dataclass(frozen=True, slots=True, kw_only=True)
class LibraryFile:
    """A template or a role."""

    name: str
    title: str
    description: str
    path: str
    is_own: bool  # the user's own file, not one that came with AgentCal
    problem: str | None  # why the file cannot be used


@dataclass(frozen=True, slots=True, kw_only=True)
class Stage:
    task: Task
    name: str
    role: str | None
    gate: str
    artifacts: list[str]
    reviewers: list[str]
    planned_task: str | None  # the title of the planned task that this stage is a step of
    plan: list[PlannedTask] | None  # what a planning stage answered
    cost_usd: float | None  # includes the stage's reviewers
    cost_is_partial: bool


@dataclass(frozen=True, slots=True)
class Exchange:
    question: str
    answer: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Pipeline:
    task: Task
    template: str | None
    additions: list[str]  # to the task's description; each makes a new version of the brief
    brief_version: int
    exchanges: list[Exchange]
    stages: list[Stage]
    cost_usd: float | None
    cost_is_partial: bool
