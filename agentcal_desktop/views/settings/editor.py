"""The editor in which a task's folder opens."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from agentcal_desktop.services.backend.desktop import OWN_COMMAND
from agentcal_desktop.services.backend.settings import ConfigInput
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.settings.rows import SettingRow
from agentcal_desktop.views.widgets.inputs import Combo, LineInput
from agentcal_desktop.views.widgets.layouts import column

_WIDTH = 240


class EditorSettings(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._load = context, context.loader(self)
        self.editor = Combo(self.tr("Editor"))
        self.editor.activated.connect(lambda: self._save(editor=self.editor.value()))
        self.command = LineInput(self.tr("Your own command"), "code --new-window {path}")
        self.command.submitted.connect(self._save_command)
        self.command.editingFinished.connect(self._save_command)
        for control in (self.editor, self.command):
            control.setFixedWidth(_WIDTH)
        about = self.tr("A program and its arguments. The folder takes the place of {path}, or comes last.")
        rows = (
            SettingRow(
                self.tr("Editor"), self.tr("Where Open in editor shows a task's folder."), self.editor
            ),
            SettingRow(self.command.accessibleName(), about, self.command),
        )
        self.setLayout(column(*rows, spacing=0))
        context.feed.config_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        self._load(self._read)

    async def _read(self) -> None:
        editors = await self._context.backend.desktop.editors()
        names = {editor.id: editor.name for editor in editors}
        if OWN_COMMAND in names:
            names[OWN_COMMAND] = self.command.accessibleName()
        options = sorted(names.items(), key=lambda pair: pair[1]) or [("", self.tr("None was found"))]
        self.editor.set_options(options, next(iter(names), None))
        self.editor.setEnabled(bool(names))
        if not self.command.isModified():
            self.command.setText(self._context.cached.config.editor_command or "")

    def _save_command(self) -> None:
        if self.command.isModified():
            self.command.setModified(False)
            command = self.command.text().strip() or None
            self._save(editor=command and OWN_COMMAND, editor_command=command)

    def _save(self, **values: str | None) -> None:
        async def store() -> None:
            await self._context.backend.settings.update(ConfigInput.parse(values))

        self._context.launch(store())
