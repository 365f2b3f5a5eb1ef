"""Installing a skill takes two steps: look at its files, then install those."""

from pathlib import Path

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from agentcal_desktop.domain.errors import Invalid, Refusal
from agentcal_desktop.domain.skills import SkillPreview
from agentcal_desktop.services.backend.skills import SkillSource
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.forms.form import captioned, field, side_by_side
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.skills.files import FileBrowser
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.dialogs import Dialog
from agentcal_desktop.views.widgets.inputs import LineInput
from agentcal_desktop.views.widgets.labels import ElidedLabel, Label
from agentcal_desktop.views.widgets.layouts import boxed, column, row


class InstallForm(Dialog):
    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent, QCoreApplication.translate("InstallForm", "Install a skill"), 720)
        self._context = context
        self._preview: SkillPreview | None = None
        self._load = context.loader(self)
        self.source = LineInput(
            self.tr("Folder or git address"), self.tr("A folder with a SKILL.md, or a git address")
        )
        self.commit = LineInput(self.tr("Commit, tag or branch"), self.tr("The latest"))
        self.folder = LineInput(self.tr("Folder inside it"), self.tr("If it has several skills"))
        browse = Button(self.tr("Browse…"))
        self.about, self.pinned = ElidedLabel(role="strong"), ElidedLabel(role="small")
        self.warning, self.error = (
            Label(role="warning", wrap=True),
            Label(role="error", wrap=True, selectable=True),
        )
        self.files = FileBrowser(context.theme)
        self._shown = boxed(column(column(self.about, self.pinned, spacing=2), self.files))
        self.cancel_button, self.next_button = Button(self.tr("Cancel")), Button("", "primary")
        self.body.addWidget(field(self.source.accessibleName(), row(self.source, browse)))
        self._pinning = boxed(side_by_side(captioned(self.commit), captioned(self.folder)))
        for part in (self._pinning, self._shown, self.warning, self.error):
            self.body.addWidget(part)
        self.buttons.addWidget(self.cancel_button)
        self.buttons.addWidget(self.next_button)
        for line in (self.source, self.commit, self.folder):
            line.textChanged.connect(self._start_over)
            line.submitted.connect(self._look)
        browse.clicked.connect(self._browse)
        self.cancel_button.clicked.connect(self.reject)
        self.next_button.clicked.connect(lambda: self._install() if self._preview else self._look())
        self.finished.connect(lambda: self._load.cancel())
        self._start_over()
        self.source.setFocus()

    def _start_over(self) -> None:
        self._load.cancel()
        self._show(None)

    def _look(self) -> None:
        self._start_over()
        self.next_button.setText(self.tr("Reading…"))
        self.next_button.setEnabled(False)
        self._load(self._read)

    async def _read(self) -> None:
        lines = {"source": self.source, "commit": self.commit, "folder": self.folder}
        given = {name: text for name, line in lines.items() if (text := line.text().strip())}
        try:
            if "source" not in given:
                raise Invalid(self.tr("Give a folder or a git address."))
            self._show(await self._context.backend.skills.preview(SkillSource.parse(given)))
        except Refusal as refusal:
            self._show(None, translated(str(refusal)))

    def _show(self, preview: SkillPreview | None, error: str = "") -> None:
        self._preview, warning = preview, ""
        if preview:
            self.about.setText(f"{preview.name}: {preview.description}")
            pinned = (
                self.tr("Pinned to commit {commit}. ").format(commit=preview.commit) if preview.commit else ""
            )
            self.pinned.setText(pinned + self.tr("Agents will follow these files, so read them first."))
            self.files.show_files(preview.files)
            if preview.name_is_taken:
                error = self.tr("A skill named {name} is installed already. Remove it first.")
                error = error.format(name=preview.name)
            elif preview.runs_by_itself:
                warning = self.tr("This skill has hooks or inline commands, or allows itself tools.")
        self._shown.setVisible(preview is not None)
        self.warning.say(warning)
        self.error.say(error[:700])
        self.next_button.setText(self.tr("Install") if preview else self.tr("Show its files"))
        self.next_button.setEnabled(not (preview and preview.name_is_taken))
        if layout := self.layout():
            layout.activate()
            width = max(self.width(), self.minimumWidth())
            self.resize(width, layout.totalHeightForWidth(width))

    def _install(self) -> None:
        async def install(preview_id: str) -> None:
            skill = await self._context.backend.skills.install(preview_id)
            self._context.toast(done.format(name=skill.name))

        if self._preview:
            done = self.tr("Installed {name}.")
            self._context.launch(install(self._preview.id))
            self.next_button.setEnabled(False)
            self.accept()

    def _browse(self) -> None:
        chooser = QFileDialog(self, self.tr("Choose a skill's folder"), str(Path.home()))
        chooser.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        chooser.setFileMode(QFileDialog.FileMode.Directory)
        chooser.fileSelected.connect(self.source.setText)
        chooser.fileSelected.connect(self._look)
        chooser.open()
