"""Opening a task's folder, in a terminal or a file manager."""

from agentcal_desktop.services.backend.area import Area
from agentcal_desktop.services.desktop.terminal import open_task_terminal, task_folder


class DesktopArea(Area):
    async def open_task_terminal(self, task_id: str) -> None:
        engine = self._engine
        open_task_terminal(engine.tasks, engine.agents, engine.environment, task_id)

    async def task_folder(self, task_id: str) -> str:
        """Refuses if the folder is not there."""
        return str(task_folder(self._engine.tasks.get(task_id)))
