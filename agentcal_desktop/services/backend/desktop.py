"""Opening a task's folder: in an editor, a terminal or a file manager."""

import asyncio

from agentcal_desktop.domain.previews import Editor
from agentcal_desktop.services.backend.area import Area
from agentcal_desktop.services.desktop import editors
from agentcal_desktop.services.desktop.editors import OWN_COMMAND as OWN_COMMAND
from agentcal_desktop.services.desktop.terminal import open_task_terminal, task_folder


class DesktopArea(Area):
    async def open_task_terminal(self, task_id: str) -> None:
        """Continues the agent's conversation in a terminal."""
        engine = self._engine
        open_task_terminal(engine.tasks, engine.agents, engine.environment, task_id)

    async def task_folder(self, task_id: str) -> str:
        """Refuses if the folder is not there."""
        return str(task_folder(self._engine.tasks.get(task_id)))

    async def editors(self) -> list[Editor]:
        """The one that opens by default comes first."""
        return await asyncio.to_thread(
            editors.offered, self._engine.settings.config, self._engine.environment
        )

    async def open_editor(self, task_id: str, editor_id: str | None = None) -> None:
        await self._engine.previews.open_editor(task_id, editor_id)

    async def open_shell(self, task_id: str) -> None:
        await self._engine.previews.open_shell(task_id)
