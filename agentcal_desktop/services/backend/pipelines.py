"""The window's calls about pipelines."""

from agentcal_desktop.domain.pipelines import LibraryFile, Pipeline
from agentcal_desktop.domain.records import Task
from agentcal_desktop.services.backend.area import Area
from agentcal_desktop.services.features.pipelines.specs import PipelineInput as PipelineInput


class PipelinesArea(Area):
    async def get(self, task_id: str) -> Pipeline:
        return self._engine.pipelines.get(task_id)

    async def templates(self) -> list[LibraryFile]:
        return self._engine.pipelines.templates()

    async def create(self, given: PipelineInput) -> Task:
        return self._engine.pipelines.create(given)
