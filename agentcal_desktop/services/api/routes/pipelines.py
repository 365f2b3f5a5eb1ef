"""/pipelines"""

from agentcal_desktop.domain.pipelines import LibraryFile, Pipeline
from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.task_graph import PlannedTask
from agentcal_desktop.services.api.routes.tasks import TaskReply
from agentcal_desktop.services.api.routing import Call, Paging, Routes
from agentcal_desktop.services.features.pipelines.specs import PipelineInput, PlanInput

route = Routes()


@route("POST", "/pipelines", 201)
def create_pipeline(call: Call, body: PipelineInput) -> Task:
    """Gives the parent task. Kill, retry and redirect work on it; a redirect adds to its brief."""
    return call.engine.pipelines.create(body, call.caller)


@route("GET", "/pipelines/{task_id}")
def get_pipeline(call: Call, task_id: str) -> Pipeline:
    return call.engine.pipelines.get(task_id)


@route("POST", "/pipelines/{task_id}/pause")
def pause_pipeline(call: Call, task_id: str) -> TaskReply:
    return TaskReply(call.engine.pipelines.set_paused(task_id, True, call.caller))


@route("POST", "/pipelines/{task_id}/resume")
def resume_pipeline(call: Call, task_id: str) -> TaskReply:
    return TaskReply(call.engine.pipelines.set_paused(task_id, False, call.caller))


@route("POST", "/stages/{task_id}/rerun")
def rerun_from_stage(call: Call, task_id: str) -> TaskReply:
    """Runs this stage again, and then those after it."""
    return TaskReply(call.engine.pipelines.rerun_from(task_id, call.caller))


@route("PUT", "/stages/{task_id}/plan", needs_token=True)
def edit_plan(call: Call, task_id: str, body: PlanInput) -> list[PlannedTask]:
    """Replaces a planning stage's plan while it waits at its gate."""
    return call.engine.pipelines.edit_plan(task_id, body, call.caller)


@route("GET", "/pipeline-templates")
def list_templates(call: Call, query: Paging) -> list[LibraryFile]:
    return call.page(call.engine.pipelines.templates(), query)


@route("GET", "/roles")
def list_roles(call: Call, query: Paging) -> list[LibraryFile]:
    return call.page(call.engine.pipelines.roles(), query)
