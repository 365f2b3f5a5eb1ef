"""/memory"""

from typing import Annotated

from pydantic import Field

from agentcal_desktop.domain.memory import Layer, MemoryEntry, MemoryUse
from agentcal_desktop.services.api.routing import Call, Paging, Routes
from agentcal_desktop.services.features.memory.inputs import MemoryChange, MemoryInput
from agentcal_desktop.services.support.inputs import ANY_CASE, Id, Name

route = Routes()


class MemoryQuery(Paging):
    layer: Annotated[Layer, ANY_CASE] | None = None
    project_id: Id | None = Field(None, description="Long-term entries belong to every project.")
    q: Name | None = Field(None, description="Words that must all be in the text.")


@route("GET", "/memory", in_thread=True)
def list_memory(call: Call, query: MemoryQuery) -> list[MemoryEntry]:
    """Long-term entries, then those of projects, then the summaries of the last 5,000 runs."""
    found, total = call.engine.memory.find(
        query.layer, query.project_id, query.q or "", query.offset + query.limit
    )
    return call.counted(found[query.offset :], total)


@route("POST", "/memory", 201, needs_token=True)
def create_memory_entry(call: Call, body: MemoryInput) -> MemoryEntry:
    return call.engine.memory.create(body, call.caller)


@route("GET", "/memory/{entry_id}", in_thread=True)
def get_memory_entry(call: Call, entry_id: str) -> MemoryEntry:
    return call.engine.memory.get(entry_id)


@route("PUT", "/memory/{entry_id}", needs_token=True)
def update_memory_entry(call: Call, entry_id: str, body: MemoryChange) -> MemoryEntry:
    return call.engine.memory.update(entry_id, body, call.caller)


@route("DELETE", "/memory/{entry_id}", needs_token=True)
def delete_memory_entry(call: Call, entry_id: str) -> None:
    call.engine.memory.delete(entry_id, call.caller)


@route("GET", "/tasks/{task_id}/memory", in_thread=True)
def list_used_memory(call: Call, task_id: str) -> list[MemoryUse]:
    """What each of the task's runs was told, the newest first."""
    return call.engine.memory.used(call.engine.tasks.get(task_id).id)
