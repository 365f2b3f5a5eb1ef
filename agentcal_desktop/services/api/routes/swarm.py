"""/system/sync and /projects/:id/swarm"""

from dataclasses import dataclass

from agentcal_desktop.domain.swarms import SwarmState
from agentcal_desktop.services.api.routing import Call, Routes
from agentcal_desktop.services.features.swarm.sync import SyncReport

route = Routes()


@dataclass(frozen=True)
class ScriptOutput:
    output: str


@route("POST", "/system/sync")
async def sync_swarms(call: Call) -> SyncReport:
    """Reads the swarms' registries now."""
    return await call.engine.swarms.sync()


@route("GET", "/projects/{project_id}/swarm")
def read_swarm(call: Call, project_id: str) -> SwarmState:
    """The commands in effect, their presets, and how the last reading of the registry went."""
    return call.engine.swarms.state(project_id)


@route("POST", "/projects/{project_id}/swarm/status")
async def run_swarm_status(call: Call, project_id: str) -> ScriptOutput:
    """Runs the swarm's status script."""
    return ScriptOutput(await call.engine.swarms.ask(project_id, "status", call.caller))


@route("POST", "/projects/{project_id}/swarm/cleanup", needs_token=True)
async def run_swarm_cleanup(call: Call, project_id: str) -> ScriptOutput:
    """Runs the swarm's clean-up script, which may remove worktrees and branches."""
    return ScriptOutput(await call.engine.swarms.ask(project_id, "cleanup", call.caller))
