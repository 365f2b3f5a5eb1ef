"""/sources and /notes"""

from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.sources import Scan, Source
from agentcal_desktop.services.api.routing import Call, Paging, Routes
from agentcal_desktop.services.features.sources.inputs import NotesInput, SourceInput

route = Routes()


@route("GET", "/sources")
def list_sources(call: Call, query: Paging) -> list[Source]:
    return call.page(call.engine.sources.all(), query)


@route("POST", "/sources", 201, needs_token=True)
def create_source(call: Call, body: SourceInput) -> Source:
    """Issues need `repository`; Sentry needs `organization`, `project` and `token`; notes need `folder`."""
    return call.engine.sources.create(body, call.caller)


@route("GET", "/sources/{source_id}")
def get_source(call: Call, source_id: str) -> Source:
    return call.engine.sources.get(source_id)


@route("PUT", "/sources/{source_id}", needs_token=True)
def update_source(call: Call, source_id: str, body: SourceInput) -> Source:
    return call.engine.sources.update(source_id, body, call.caller)


@route("DELETE", "/sources/{source_id}", needs_token=True)
def delete_source(call: Call, source_id: str) -> None:
    """Its tasks stay."""
    call.engine.sources.delete(source_id, call.caller)


@route("POST", "/sources/{source_id}/scan", needs_token=True)
async def scan_source(call: Call, source_id: str) -> Scan:
    """Replies when it is done. If the service refused or could not be reached, `error` says so."""
    return await call.engine.sources.scan(source_id, call.caller)


@route("POST", "/notes", 201)
def add_notes(call: Call, body: NotesInput) -> Task:
    """Gives the read-only task that splits meeting notes into proposals."""
    return call.engine.sources.add_notes(body, call.caller)
