"""Offers the swarm of a repository that is being added."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox

from agentcal_desktop.services.features.swarm.templates import find_swarm


class SwarmOffer(QCheckBox):
    def __init__(self) -> None:
        super().__init__()
        self.found: Path | None = None
        self.hide()

    def look_in(self, repository: str) -> None:
        self.found = find_swarm(repository.strip())
        if self.found:
            text = self.tr("Run its tasks through the swarm in {folder}, and show the swarm's tasks")
            self.setText(text.format(folder=self.found.name))
        self.setVisible(self.found is not None)

    def chosen(self) -> str | None:
        return str(self.found) if self.found and self.isChecked() else None
