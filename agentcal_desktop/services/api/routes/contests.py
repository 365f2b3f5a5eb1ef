"""/tasks/:id/pick"""

from pydantic import Field

from agentcal_desktop.domain.contests import Contest
from agentcal_desktop.services.api.routes.tasks import TaskReply
from agentcal_desktop.services.api.routing import Call, Routes
from agentcal_desktop.services.support.inputs import Id, Input

route = Routes()


class PickInput(Input):
    task_id: Id = Field(description="The attempt.")
    commits: dict[Id, Id] | None = Field(None, description="Its diff's. If the work is no longer that, 409.")


@route("GET", "/tasks/{task_id}/contest")
async def get_contest(call: Call, task_id: str) -> Contest:
    """The task's competing attempts, each with its size and the judge's rank."""
    return await call.engine.contests.get(task_id)


@route("POST", "/tasks/{task_id}/pick", needs_token=True)
async def pick_attempt(call: Call, task_id: str, body: PickInput) -> TaskReply:
    """Makes one attempt the task's result. The others are stopped and discarded."""
    return TaskReply(await call.engine.contests.pick(task_id, body.task_id, body.commits, call.caller))


@route("POST", "/tasks/{task_id}/undo-pick", needs_token=True)
async def undo_pick(call: Call, task_id: str) -> TaskReply:
    """The task awaits a pick again."""
    return TaskReply(await call.engine.contests.undo_pick(task_id, call.caller))
