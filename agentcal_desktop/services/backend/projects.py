"""The window's calls about projects."""

from agentcal_desktop.domain.records import Project
from agentcal_desktop.services.backend.area import Area
from agentcal_desktop.services.support.inputs import ProjectInput as ProjectInput


class ProjectsArea(Area):
    async def update(self, project_id: str, given: ProjectInput) -> Project:
        return await self._engine.projects.update(project_id, given)
