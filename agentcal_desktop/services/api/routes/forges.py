"""/forges, and a task's pull request."""

from agentcal_desktop.domain.errors import NotFound
from agentcal_desktop.domain.forges import Forge, ForgeTrial, PullRequest
from agentcal_desktop.services.api.routing import Call, Paging, Routes
from agentcal_desktop.services.features.forges.inputs import ForgeInput

route = Routes()


@route("GET", "/forges")
def list_forges(call: Call, query: Paging) -> list[Forge]:
    return call.page(call.engine.forges.all(), query)


@route("POST", "/forges", 201, needs_token=True)
def create_forge(call: Call, body: ForgeInput) -> Forge:
    """For github.com a `token` is enough. It is never sent back."""
    return call.engine.forges.create(body, call.caller)


@route("GET", "/forges/{forge_id}")
def get_forge(call: Call, forge_id: str) -> Forge:
    return call.engine.forges.get(forge_id)


@route("PUT", "/forges/{forge_id}", needs_token=True)
def update_forge(call: Call, forge_id: str, body: ForgeInput) -> Forge:
    """An `api_url` on another host drops the stored token."""
    return call.engine.forges.update(forge_id, body, call.caller)


@route("DELETE", "/forges/{forge_id}", needs_token=True)
def delete_forge(call: Call, forge_id: str) -> None:
    call.engine.forges.delete(forge_id, call.caller)


@route("POST", "/forges/{forge_id}/test", needs_token=True)
async def test_forge(call: Call, forge_id: str) -> ForgeTrial:
    """Asks the forge whose token it is."""
    return await call.engine.forges.test(forge_id, call.caller)


@route("GET", "/tasks/{task_id}/pull-request")
def get_pull_request(call: Call, task_id: str) -> PullRequest:
    """With each check, as the forge last showed it."""
    if found := call.engine.pull_requests.get(task_id):
        return found
    raise NotFound("The task has no pull request that AgentCal follows.")


@route("POST", "/tasks/{task_id}/pull-request/refresh")
async def refresh_pull_request(call: Call, task_id: str) -> PullRequest:
    """Asks the forge now, unless it is limiting requests or has just been unreachable."""
    return await call.engine.pull_requests.refresh(task_id)
