"""A task's diff and its merge, and the clean-up that follows."""

from agentcal_desktop.domain.diffs import FileDiff, MergeCheck, Patch
from agentcal_desktop.domain.upkeep import Backup, CleanUp, DiskUse
from agentcal_desktop.services.api.routes.tasks import TaskReply
from agentcal_desktop.services.api.routing import Call, Paging, Query, Routes
from agentcal_desktop.services.delivery.inputs import CommentsInput, MergeInput
from agentcal_desktop.services.inputs import PathText

route = Routes()


class FileQuery(Query):
    path: PathText


@route("GET", "/tasks/{task_id}/diff")
async def get_diff(call: Call, task_id: str) -> Patch:
    """Every changed file, and the first 2 MiB of the patch."""
    return await call.engine.changes.patch(task_id)


@route("GET", "/tasks/{task_id}/diff/file")
async def get_file_diff(call: Call, task_id: str, query: FileQuery) -> FileDiff:
    """One file's hunks, up to 8 MiB."""
    return await call.engine.changes.file(task_id, query.path)


@route("POST", "/tasks/{task_id}/comments")
def send_comments(call: Call, task_id: str, body: CommentsInput) -> TaskReply:
    """Sends comments on lines to the agent, as one follow-up."""
    return TaskReply(call.engine.changes.send_comments(task_id, body, call.caller))


@route("GET", "/tasks/{task_id}/merge")
async def check_merge(call: Call, task_id: str) -> MergeCheck:
    """What a merge would meet now."""
    return await call.engine.changes.check_merge(task_id)


@route("POST", "/tasks/{task_id}/merge", needs_token=True)
async def merge_task(call: Call, task_id: str, body: MergeInput) -> TaskReply:
    """Merges its branch, or its pull request. 409 with the reason if that cannot be done safely."""
    return TaskReply(await call.engine.changes.merge(task_id, body.method, call.caller))


@route("POST", "/tasks/{task_id}/resolve")
async def resolve_conflict(call: Call, task_id: str) -> TaskReply:
    """Merges the latest base into its branch, and has its agent resolve what conflicts."""
    return TaskReply(await call.engine.changes.resolve_conflict(task_id, call.caller))


@route("GET", "/system/disk")
async def get_disk_use(call: Call) -> DiskUse:
    """What the home folder takes, in bytes."""
    return await call.engine.upkeep.disk_use()


@route("POST", "/system/clean-up", needs_token=True)
async def clean_up(call: Call) -> CleanUp:
    """Does now what the hourly clean-up would do."""
    return await call.engine.upkeep.clean_up(call.caller)


@route("GET", "/system/backups")
def list_backups(call: Call, query: Paging) -> list[Backup]:
    """Of the database, the newest first."""
    return call.page(call.engine.upkeep.backups(), query)


@route("POST", "/system/backups", 201, needs_token=True)
async def back_up(call: Call) -> Backup:
    return await call.engine.upkeep.back_up(call.caller)
