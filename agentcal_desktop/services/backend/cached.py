"""The few small things that the window needs as it paints, and so may read without waiting."""

from collections.abc import Sequence
from datetime import tzinfo
from functools import cached_property

from agentcal_desktop.domain.config import Config
from agentcal_desktop.domain.events import (
    AgentEvent,
    ImportFinished,
    InboxEvent,
    LiveEvent,
    ProjectEvent,
    TaskCompleted,
    TaskDeleted,
    TaskFailed,
    any_of,
)
from agentcal_desktop.domain.records import Agent, InboxItem, Project
from agentcal_desktop.services.engine import Engine


class Cached:
    """Each list is read on first use, and kept until a commit changes it."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.is_demo: bool = engine.home.is_demo
        self.zone: tzinfo = engine.store.zone
        engine.subscribe(self._forget)

    @property
    def config(self) -> Config:
        return self._engine.settings.config

    @cached_property
    def agents(self) -> Sequence[Agent]:
        return self._engine.agents.all()

    @cached_property
    def projects(self) -> Sequence[Project]:
        return self._engine.projects.all()

    @cached_property
    def inbox(self) -> Sequence[InboxItem]:
        """The open items, the oldest first."""
        return self._engine.inbox.open_items()

    def agent(self, agent_id: str | None) -> Agent | None:
        """Finds a removed agent too, as old tasks still name it."""
        return self._every_agent.get(agent_id)

    def project(self, project_id: str | None) -> Project | None:
        """Finds a removed project too."""
        return self._every_project.get(project_id)

    @cached_property
    def _every_agent(self) -> dict[str | None, Agent]:
        return {agent.id: agent for agent in self._engine.agents.all(with_removed=True)}

    @cached_property
    def _every_project(self) -> dict[str | None, Project]:
        return {project.id: project for project in self._engine.projects.all(with_removed=True)}

    def _forget(self, events: list[LiveEvent]) -> None:
        stale = []
        if any_of(events, AgentEvent, TaskCompleted, TaskFailed, TaskDeleted, ImportFinished):
            stale += ["agents", "_every_agent"]  # an agent's record counts its tasks
        if any_of(events, ProjectEvent, ImportFinished):
            stale += ["projects", "_every_project"]
        if any_of(events, InboxEvent, TaskDeleted):
            stale += ["inbox"]
        for name in stale:
            vars(self).pop(name, None)
