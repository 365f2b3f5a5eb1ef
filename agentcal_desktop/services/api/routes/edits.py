"""Changing a task's work without its agent: single files, and rewinding to a checkpoint."""

from agentcal_desktop.domain.records import Checkpoint
from agentcal_desktop.services.api.routes.tasks import TaskReply
from agentcal_desktop.services.api.routing import Call, Paging, Routes
from agentcal_desktop.services.features.landing.inputs import FilesInput
from agentcal_desktop.services.features.rewind.inputs import RewindInput

route = Routes()


@route("POST", "/tasks/{task_id}/drop-files", needs_token=True)
async def drop_files(call: Call, task_id: str, body: FilesInput) -> TaskReply:
    """Takes files out of its commits, and keeps them. The result is checked again before it lands."""
    return TaskReply(await call.engine.file_edits.drop(task_id, body, call.caller))


@route("POST", "/tasks/{task_id}/restore-files", needs_token=True)
async def restore_files(call: Call, task_id: str, body: FilesInput) -> TaskReply:
    """Puts dropped files back."""
    return TaskReply(await call.engine.file_edits.restore(task_id, body, call.caller))


@route("POST", "/tasks/{task_id}/take-in-files", needs_token=True)
async def take_in_files(call: Call, task_id: str, body: FilesInput) -> TaskReply:
    """Commits files of the diff's `left_out`, if your hooks accept them."""
    return TaskReply(await call.engine.file_edits.take_in(task_id, body, call.caller))


@route("GET", "/tasks/{task_id}/checkpoints")
def list_checkpoints(call: Call, task_id: str, query: Paging) -> list[Checkpoint]:
    """The states that it can be rewound to, the oldest first."""
    return call.page(call.engine.rewinds.checkpoints(task_id), query)


@route("POST", "/tasks/{task_id}/rewind", needs_token=True)
async def rewind_task(call: Call, task_id: str, body: RewindInput) -> TaskReply:
    """Sets its branch, worktree and conversation to a checkpoint, and queues it to go on from there."""
    return TaskReply(await call.engine.rewinds.rewind(task_id, body, call.caller))
