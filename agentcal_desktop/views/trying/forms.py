"""The small forms of the Try bar: a run command, an editor's command, and the person's edits."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from agentcal_desktop.domain.errors import Invalid, Refusal
from agentcal_desktop.domain.landing import LeftOutReason
from agentcal_desktop.domain.previews import FolderEdits
from agentcal_desktop.domain.records import Project
from agentcal_desktop.services.backend.desktop import OWN_COMMAND
from agentcal_desktop.services.backend.previews import EditsInput
from agentcal_desktop.services.backend.projects import ProjectInput, RepositoryInput
from agentcal_desktop.services.backend.settings import ConfigInput
from agentcal_desktop.views.changes.wording import left_out_reason
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.forms.form import Form, Values, captioned
from agentcal_desktop.views.widgets.buttons import no_mnemonic
from agentcal_desktop.views.widgets.inputs import LineInput
from agentcal_desktop.views.widgets.labels import ElidedLabel, Label
from agentcal_desktop.views.widgets.layouts import STRETCH, column
from agentcal_desktop.views.widgets.scrolling import SnugScroll

_MOST_LISTED = 200


class _CommandForm(Form):
    """Asks for one command, stores it, and then goes on with what needed it."""

    def __init__(self, context: Context, parent: QWidget, then: Callable[[], object]) -> None:
        super().__init__(context, parent)
        self.command = LineInput(QCoreApplication.translate("Trying", "Command"))
        self.accepted.connect(lambda: then())

    def values(self) -> Values:
        return {"command": self.command.text().strip() if self.command.isModified() else ""}

    async def save(self) -> None:
        if not (command := self.command.text().strip()):
            raise Invalid(QCoreApplication.translate("Trying", "Type a command."))
        await self.store(command)

    async def store(self, command: str) -> None:
        raise NotImplementedError


class RunCommandForm(_CommandForm):
    def __init__(
        self, context: Context, parent: QWidget, project: Project, then: Callable[[], object]
    ) -> None:
        super().__init__(context, parent, then)
        self._project = project
        self.command.setPlaceholderText("npm run dev -- --port $AGENTCAL_PORT")
        about = self.tr(
            "It runs in the sandbox, at the top of the folder, with a free port in $AGENTCAL_PORT and $PORT. "
            "It is saved with the project."
        )
        self.found = ElidedLabel(self.tr("Looking for a suggestion…"), "small")
        self.body.addWidget(Label(about, "muted", wrap=True))
        self.body.addLayout(column(self.command, self.found, spacing=4))
        title = self.tr("How is {project} started?").format(project=project.name)
        self.ready(title, self.tr("Save and run"), self.command)
        context.loader(self)(self._suggest)

    async def store(self, command: str) -> None:
        await self.context.backend.projects.update(
            self._project.id, ProjectInput.parse({"run_command": command})
        )

    async def _suggest(self) -> None:
        project, suggested = self._project, None
        with suppress(Refusal):
            given = RepositoryInput.parse({"path": project.path, "base_branch": project.base_branch})
            suggested = (await self.context.backend.projects.detect(given)).run_command
        if suggested and not self.command.text():
            self.command.setText(suggested)
            self.found.setText(
                self.tr("Suggested from the files on {branch}.").format(branch=project.base_branch)
            )
        else:
            self.found.setText("" if suggested else self.tr("The repository's files suggest no command."))


class EditorCommandForm(_CommandForm):
    def __init__(self, context: Context, parent: QWidget, then: Callable[[], object]) -> None:
        super().__init__(context, parent, then)
        self.command.setPlaceholderText("code --new-window {path}")
        self.command.setText(context.cached.config.editor_command or "")
        about = self.tr("A program and its arguments. The folder takes the place of {path}, or comes last.")
        self.body.addWidget(Label(about, "muted", wrap=True))
        self.body.addWidget(self.command)
        self.ready(self.tr("Which command opens your editor?"), self.tr("Save and open"), self.command)

    async def store(self, command: str) -> None:
        given = ConfigInput.parse({"editor": OWN_COMMAND, "editor_command": command})
        await self.context.backend.settings.update(given)


class EditsForm(Form):
    """Lists what changed in a task's folder after its agent, and commits that."""

    def __init__(self, context: Context, parent: QWidget, task_id: str, edits: FolderEdits) -> None:
        super().__init__(context, parent)
        self._task_id, self._edits = task_id, edits
        tracked_first = list(dict.fromkeys([*edits.tracked, *edits.while_running]))
        self.choices = {path: QCheckBox() for path in tracked_first[:_MOST_LISTED]}
        files = column(spacing=6)
        if edits.files:
            files.addWidget(Label(self.tr("Edited by you"), "section"))
        for path in edits.files[:_MOST_LISTED]:
            files.addWidget(ElidedLabel(path))
        if self.choices:
            files.addSpacing(6 * bool(edits.files))
            ask = self.tr("Changed while the app ran. Tick those that are yours.")
            files.addWidget(Label(ask if edits.can_commit else left_out_reason(LeftOutReason.RUN), "section"))
        for path, choice in self.choices.items():
            choice.setText(
                no_mnemonic(self.fontMetrics().elidedText(path, Qt.TextElideMode.ElideMiddle, 460))
            )
            choice.setEnabled(edits.can_commit)
            files.addWidget(choice)
        listing = SnugScroll(column(files, STRETCH, spacing=0))
        listing.setMaximumHeight(240)
        about = (
            self.tr(
                "These files are not in the diff, and would not be merged. Commit them to make them part of it."
            )
            if edits.can_commit
            else self.tr(
                "These files are not in the diff. Your edits are committed with the agent's next turn."
            )
        )
        if edits.kept_in:
            about = self.tr("The task was merged without these files. They are still in {folder}").format(
                folder=edits.kept_in
            )
        self.message = LineInput(self.tr("Commit message"), text=EditsInput.parse({}).message)
        message = captioned(self.message)
        for part in (Label(about, "muted", wrap=True, selectable=True), listing, message):
            self.body.addWidget(part)
        self.ready(self.tr("Uncommitted changes"), self.tr("Commit"), self.message)
        if not edits.can_commit:
            message.hide()
            self.save_button.hide()
            self.cancel_button.setText(self.tr("Close"))
            self.fit()

    def values(self) -> Values:
        also = [path for path, choice in self.choices.items() if choice.isChecked()]
        return {"message": self.message.text(), "also": also}

    async def save(self) -> None:
        if not (self._edits.files or self.values()["also"]):
            raise Invalid(self.tr("Tick at least one file."))
        await self.context.backend.previews.commit_edits(self._task_id, EditsInput.parse(self.values()))
