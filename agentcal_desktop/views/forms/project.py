"""The form that adds a git repository, or changes how one is used."""

import shlex
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFileDialog, QWidget

from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.domain.records import Project
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.forms.form import Form, Values, captioned, field, side_by_side
from agentcal_desktop.views.swarm.offer import SwarmOffer
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.inputs import LineInput, TextInput
from agentcal_desktop.views.widgets.layouts import row


class ProjectForm(Form):
    def __init__(self, context: Context, parent: QWidget, project: Project | None = None) -> None:
        super().__init__(context, parent)
        self._project = project
        self.path = LineInput(self.tr("Repository folder"), self.tr("The folder of a git repository"))
        self.name = LineInput(self.tr("Name"), self.tr("The folder's name"))
        self.base_branch = LineInput(self.tr("Base branch"), self.tr("The repository's default"))
        self.setup_command = LineInput(self.tr("Setup command"), self.tr("For example: npm ci"))
        self.copy_files = TextInput(self.tr("Files to copy"), self.tr("For example: .env"))
        self.copy_files.setFixedHeight(64)
        self.is_default = QCheckBox(self.tr("Use for new tasks unless another is chosen"))
        browse = Button(self.tr("Browse…"), icon="folder-open", theme=context.theme)
        browse.clicked.connect(self._browse)

        self.body.addWidget(
            field(
                self.path.accessibleName(),
                row(self.path, browse),
                self.tr(
                    "Each task works in its own worktree, on its own branch. Your checkout is not touched."
                ),
            )
        )
        self.swarm = SwarmOffer()
        self.body.addWidget(self.swarm)
        self.body.addLayout(side_by_side(captioned(self.name), captioned(self.base_branch)))
        self.body.addWidget(
            captioned(self.setup_command, self.tr("Runs in each new worktree before the agent."))
        )
        self.body.addWidget(
            captioned(self.copy_files, self.tr("One a line. Copied into each worktree and never committed."))
        )
        self.body.addWidget(self.is_default)
        self.is_default.setVisible(any(other != project for other in context.engine.projects.all()))
        if project:
            self._load(project)
            self.ready(self.tr("Edit project"), self.tr("Save"), self.name)
        else:
            self.ready(self.tr("Add a project"), self.tr("Add project"), self.path)
            self.path.textChanged.connect(self.swarm.look_in)
            self.path.textChanged.connect(self.fit)

    def _load(self, project: Project) -> None:
        self.path.setText(project.path)
        self.name.setText(project.name)
        self.base_branch.setText(project.base_branch)
        setup = project.setup_command or ""
        self.setup_command.setText(setup if isinstance(setup, str) else shlex.join(setup))
        self.copy_files.set_text("\n".join(project.copy_files))
        self.is_default.setChecked(project.is_default)
        self.is_default.setEnabled(not project.is_default)  # it moves when another project is chosen

    def values(self) -> Values:
        return {
            "path": self.path.text().strip(),
            "name": self.name.text().strip(),
            "base_branch": self.base_branch.text().strip(),
            "setup_command": self.setup_command.text().strip() or None,
            "copy_files": [line.strip() for line in self.copy_files.text().splitlines() if line.strip()],
            "is_default": self.is_default.isChecked(),
            "swarm_dir": self.swarm.chosen(),
        }

    async def save(self) -> None:
        from agentcal_desktop.services.inputs import ProjectInput

        if not self.path.text().strip():
            self.path.setFocus()
            raise Invalid(self.tr("Choose the repository's folder."))
        projects, changes = self.context.engine.projects, self.changes()
        for name in ("name", "base_branch"):
            if changes.get(name) == "":
                del changes[name]  # left empty, it stays as it was
        if self._project is None:
            added = await projects.create(ProjectInput.parse(changes))
            if self.swarm.found:
                self.context.engine.swarms.withdraw_offer(added.id)  # it was asked here
        elif changes:
            await projects.update(self._project.id, ProjectInput.parse(changes))

    def _browse(self) -> None:
        chooser = QFileDialog(self, self.tr("Choose a git repository"), self.path.text() or str(Path.home()))
        chooser.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        chooser.setFileMode(QFileDialog.FileMode.Directory)
        chooser.setOption(QFileDialog.Option.ShowDirsOnly)
        chooser.fileSelected.connect(self.path.setText)
        chooser.open()
