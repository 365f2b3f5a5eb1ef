"""The backend's calls must be able to cross a network."""

import asyncio
import collections.abc
import dataclasses
import inspect
from pathlib import PurePath
from typing import Annotated, Literal, get_args, get_origin, get_type_hints

import pytest
from pydantic import BaseModel, TypeAdapter
from sqlmodel import SQLModel

from agentcal_desktop.domain.states import ItemKind
from agentcal_desktop.services.backend.area import Area
from agentcal_desktop.services.backend.backend import Backend
from agentcal_desktop.services.support.inputs import AgentInput, ConfigInput, ProjectInput
from agentcal_desktop.store.tables import TaskRow
from tests.support.agents import add_project, add_task, scripted_agent
from tests.support.inbox import start_pipeline
from tests.support.waiting import reaches, until


def types_within(annotation, seen):
    """The annotation's classes, and those of its records' fields."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        types_within(arguments[0], seen)
    elif origin and origin is not Literal:
        for part in (origin, *arguments):
            types_within(part, seen)
    elif isinstance(annotation, type) and annotation not in seen:
        seen.add(annotation)
        if issubclass(annotation, BaseModel):
            fields = [field.annotation for field in annotation.model_fields.values()]
        elif dataclasses.is_dataclass(annotation) or issubclass(annotation, tuple | dict):
            fields = get_type_hints(annotation).values()
        else:
            fields = []
        for field in fields:
            types_within(field, seen)
    return seen


def faults_of(method):
    if not (inspect.iscoroutinefunction(method) or inspect.isasyncgenfunction(method)):
        return ["is not async"]
    hints, faults = get_type_hints(method, include_extras=True), []
    for name in [*list(inspect.signature(method).parameters)[1:], "return"]:
        if name not in hints:
            faults.append(f"{name} has no annotation")
            continue
        annotation = hints[name]
        if name == "return" and inspect.isasyncgenfunction(method):
            annotation = get_args(annotation)[0]
        local = (SQLModel, PurePath, collections.abc.Callable)
        faults += [
            f"{name} holds {one.__name__}"
            for one in types_within(annotation, set())
            if issubclass(one, local)
        ]
        try:
            TypeAdapter(annotation).json_schema()
        except Exception:
            faults.append(f"{name} has no JSON schema")
    return faults


async def test_every_call_is_awaited_and_carries_plain_records(idle_engine):
    parts = {name: part for name, part in vars(Backend(idle_engine)).items() if not name.startswith("_")}
    del parts["cached"]
    faults = []
    for area_name, area in parts.items():
        assert isinstance(area, Area), area_name
        for name in (name for name in dir(area) if not name.startswith("_")):
            faults += [f"{area_name}.{name}: {fault}" for fault in faults_of(getattr(type(area), name, None))]
    assert parts and faults == []


@dataclasses.dataclass
class Located:
    places: list[PurePath]


def blocking(self) -> None: ...
async def unannotated(self, task_id) -> None: ...
async def with_row(self) -> list[TaskRow]: ...
async def with_nested_path(self) -> Located | None: ...
async def with_callback(self, progress: collections.abc.Callable[[int], None]) -> None: ...
async def with_object(self, stop: asyncio.Event) -> None: ...


@pytest.mark.parametrize(
    ("method", "fault"),
    [
        (blocking, "is not async"),
        (unannotated, "task_id has no annotation"),
        (with_row, "return holds TaskRow"),
        (with_nested_path, "return holds PurePath"),
        (with_callback, "progress holds Callable"),
        (with_object, "stop has no JSON schema"),
    ],
)
def test_the_check_finds_what_cannot_cross(method, fault):
    assert fault in faults_of(method)


async def test_the_cache_follows_agents_and_still_names_a_removed_one(idle_engine):
    cached = Backend(idle_engine).cached
    assert cached.agents == [] and cached.agent(None) is None
    agent = scripted_agent(idle_engine)
    assert [one.id for one in cached.agents] == [agent.id] and cached.agents is cached.agents
    idle_engine.agents.update(agent.id, AgentInput.parse({"name": "Renamed"}))
    assert cached.agents[0].name == cached.agent(agent.id).name == "Renamed"
    add_task(idle_engine, hold=True, agent_id=agent.id)
    idle_engine.agents.delete(agent.id)
    assert cached.agents == [] and cached.agent(agent.id).name == "Renamed"


async def test_the_cache_follows_projects_and_settings(idle_engine, repo):
    cached = Backend(idle_engine).cached
    assert cached.projects == [] and cached.project(None) is None and not cached.config.paused
    project = await add_project(idle_engine, repo)
    assert [one.id for one in cached.projects] == [project.id]
    await idle_engine.projects.update(project.id, ProjectInput.parse({"name": "Renamed"}))
    assert cached.projects[0].name == cached.project(project.id).name == "Renamed"
    idle_engine.projects.delete(project.id)
    assert cached.projects == [] and cached.project(project.id).name == "Renamed"
    idle_engine.settings.update(ConfigInput.parse({"paused": True}))
    assert cached.config.paused


async def test_the_cache_follows_the_inbox_and_an_agents_counts(engine, repo):
    await add_project(engine, repo)
    scripted_agent(engine)
    backend = Backend(engine)
    cached = backend.cached
    assert cached.inbox == [] and cached.agents == engine.agents.all()
    pipeline = start_pipeline(engine, ("One", "", {"gate": "human"}))
    (gate,) = await until(lambda: cached.inbox)
    assert gate.kind is ItemKind.GATE
    await backend.inbox.answer(gate.id, gate.options[0])
    assert cached.inbox == []
    await reaches(engine, pipeline, "completed")
    assert cached.agents == engine.agents.all()


async def test_a_listener_reads_the_cache_as_the_commit_left_it(idle_engine):
    backend, heard = Backend(idle_engine), []
    assert backend.cached.agents == []
    ends = backend.subscribe(lambda _events: heard.append(len(backend.cached.agents)), print, print)
    scripted_agent(idle_engine)
    assert heard and set(heard) == {1}
    heard.clear()
    for end in ends:
        end()
    add_task(idle_engine, hold=True)
    assert not heard
