"""/skills"""

from agentcal_desktop.domain.skills import Skill, SkillFile, SkillPreview
from agentcal_desktop.services.api.routing import Call, Paging, Routes
from agentcal_desktop.services.features.skills.inputs import SkillInstall, SkillSource

route = Routes()


@route("GET", "/skills", in_thread=True)
def list_skills(call: Call, query: Paging) -> list[Skill]:
    return call.page(call.engine.skills.all(), query)


@route("POST", "/skills/preview", needs_token=True)
async def preview_skill(call: Call, body: SkillSource) -> SkillPreview:
    """Reads a skill and gives its files. Nothing is installed yet."""
    return await call.engine.skills.preview(body, call.caller)


@route("POST", "/skills", 201, needs_token=True)
async def install_skill(call: Call, body: SkillInstall) -> Skill:
    """Installs the files of one of the last five previews."""
    return await call.engine.skills.install(body.preview_id, call.caller)


@route("GET", "/skills/{name}/files", in_thread=True)
def list_skill_files(call: Call, name: str) -> list[SkillFile]:
    return call.engine.skills.files(name)


@route("DELETE", "/skills/{name}", needs_token=True)
async def remove_skill(call: Call, name: str) -> None:
    await call.engine.skills.remove(name, call.caller)
