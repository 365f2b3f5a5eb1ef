"""Offers the swarm of a repository that is being added."""

from functools import partial
from pathlib import PurePath

from PySide6.QtWidgets import QCheckBox

from agentcal_desktop.views.context import Context


class SwarmOffer(QCheckBox):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._swarms, self._load = context.backend.swarms, context.loader(self)
        self.found: str | None = None
        self.hide()

    def look_in(self, repository: str) -> None:
        self.found = None  # the swarm of the path as it was must not be saved with the new one
        self._load.cancel()
        self._load(partial(self._find, repository.strip()))

    def chosen(self) -> str | None:
        return self.found if self.isChecked() else None

    async def _find(self, repository: str) -> None:
        self.found = await self._swarms.find_in(repository)
        if self.found:
            text = self.tr("Run its tasks through the swarm in {folder}, and show the swarm's tasks")
            self.setText(text.format(folder=PurePath(self.found).name))
        self.setVisible(self.found is not None)
