"""/audit"""

from collections.abc import AsyncIterator
from typing import Annotated

from pydantic import Field

from agentcal_desktop.domain.audit import Action, AuditPage, AuditQuery
from agentcal_desktop.services.api.routing import Call, Query, Routes
from agentcal_desktop.services.support.inputs import ANY_CASE, Id, Moment, Name

route = Routes()


class AuditFilter(Query):
    q: Name | None = Field(None, description="Words that must all be in the actor, task title or detail.")
    action: Annotated[Action, ANY_CASE] | None = None
    task_id: Id | None = None
    project_id: Id | None = None
    since: Moment | None = None

    def wanted(self) -> AuditQuery:
        return AuditQuery(**self.model_dump(include=set(AuditFilter.model_fields), exclude_none=True))


class AuditPaging(AuditFilter):
    cursor: str | None = Field(None, max_length=500, description="The `next` of the page before.")
    limit: int = Field(200, ge=1, le=10_000)


@route("GET", "/audit", in_thread=True)
def search_audit(call: Call, query: AuditPaging) -> AuditPage:
    """Who did what, and which commands agents ran, the newest first. Go on until `next` is null."""
    return call.engine.audit.search(query.wanted(), query.cursor, query.limit)


@route("GET", "/audit.jsonl", media_type="application/jsonl")
def export_audit(call: Call, query: AuditFilter) -> AsyncIterator[bytes]:
    """All that matches, as a stream of JSON Lines."""
    return call.engine.audit.stream(query.wanted())
