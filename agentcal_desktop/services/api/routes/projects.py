"""/projects"""

from agentcal_desktop.domain.records import Project
from agentcal_desktop.services.api.routing import Call, Paging, Routes
from agentcal_desktop.services.inputs import ProjectInput

route = Routes()


@route("GET", "/projects")
def list_projects(call: Call, query: Paging) -> list[Project]:
    return call.page(call.engine.projects.all(), query)


@route("POST", "/projects", 201, needs_token=True)
async def create_project(call: Call, body: ProjectInput) -> Project:
    return await call.engine.projects.create(body, call.caller)


@route("GET", "/projects/{project_id}")
def get_project(call: Call, project_id: str) -> Project:
    return call.engine.projects.get(project_id, or_removed=False)


@route("PUT", "/projects/{project_id}", needs_token=True)
async def update_project(call: Call, project_id: str, body: ProjectInput) -> Project:
    return await call.engine.projects.update(project_id, body, call.caller)


@route("DELETE", "/projects/{project_id}", needs_token=True)
def delete_project(call: Call, project_id: str) -> None:
    call.engine.projects.delete(project_id, call.caller)
