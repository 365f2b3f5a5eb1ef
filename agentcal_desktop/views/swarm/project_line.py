"""A project's swarm in the list of projects: the offer to use a swarm, or its state and its scripts."""

from typing import Literal

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget
from shiboken6 import isValid

from agentcal_desktop.domain.errors import NotFound
from agentcal_desktop.domain.records import Project
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.swarm.form import SwarmForm
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.dialogs import Dialog, confirm
from agentcal_desktop.views.widgets.inputs import TextInput
from agentcal_desktop.views.widgets.labels import ElidedLabel, IconLabel, Label
from agentcal_desktop.views.widgets.layouts import column, row

_SHOWN_ERRORS = 3


class OutputDialog(Dialog):
    def __init__(self, context: Context, parent: QWidget, title: str, output: str) -> None:
        super().__init__(parent, title, width=720)
        self.output = TextInput(title, self.tr("The script printed nothing."), output)
        self.output.setReadOnly(True)
        self.output.setFont(context.theme.mono())
        self.output.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.output.setMinimumHeight(300)
        self.body.addWidget(self.output)
        close = Button(self.tr("Close"))
        close.clicked.connect(self.reject)
        self.buttons.addWidget(close)


class SwarmLine(QWidget):
    def __init__(self, context: Context, project: Project) -> None:
        super().__init__()
        self._context, self._project = context, project
        self._load, self._opening = context.loader(self), context.loader(self)
        self.summary, self.errors = ElidedLabel(role="small"), Label(role="error", wrap=True, selectable=True)
        line = row(IconLabel(context.theme, "terminal", size=14), 4, self.summary, spacing=2)
        line.setStretchFactor(self.summary, 1)
        self._scripts = (
            [Button(self.tr("Status"), "ghost"), Button(self.tr("Clean up"), "ghost")]
            if project.swarm_dir
            else []
        )
        edit = Button(self.tr("Swarm settings") if project.swarm_dir else self.tr("Use a swarm"), "ghost")
        edit.clicked.connect(lambda: self._opening(self._open_form))
        for button, act in zip(self._scripts, (lambda: self._run("status"), self._clean_up), strict=False):
            button.clicked.connect(act)
            line.addWidget(button)
        line.addWidget(edit)
        self.setLayout(column(line, self.errors, spacing=2, margins=(0, 0, 0, 8)))
        self._timer = QTimer(self, interval=1000)  # a reading that changes no task has no event
        self._timer.timeout.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self._load(self._show_state)

    async def _open_form(self) -> None:
        state = await self._context.backend.swarms.state(self._project.id)
        forms = self.window().findChildren(SwarmForm)
        if not any(form.isVisible() for form in forms):  # after a double click
            SwarmForm(self._context, self, self._project, state).open()

    async def _show_state(self) -> None:
        try:
            state = await self._context.backend.swarms.state(self._project.id)
        except NotFound:  # the project has just been removed
            return
        if state.swarm_dir:
            pattern = self.tr("Tasks in the swarm's registry: {count} · {folder}")
            self.summary.setText(pattern.format(count=state.records, folder=state.swarm_dir))
        elif state.found:
            self.summary.setText(self.tr("A swarm was found in {folder}").format(folder=state.found))
        else:
            self.summary.setText(self.tr("AgentCal runs the agents itself"))
        self.errors.say("\n".join(map(translated, state.errors[:_SHOWN_ERRORS])))

    def _clean_up(self) -> None:
        text = self.tr("This runs the swarm's own clean-up script, which may remove worktrees and branches.")
        confirm(self, self.tr("Clean up the swarm?"), text, self.tr("Clean up"), lambda: self._run("cleanup"))

    def _run(self, action: Literal["status", "cleanup"]) -> None:
        self._enable(False)
        self._context.launch(self._show_output(action))

    async def _show_output(self, action: Literal["status", "cleanup"]) -> None:
        try:
            output = await self._context.backend.swarms.ask(self._project.id, action)
        finally:
            if isValid(self):
                self._enable(True)
        if isValid(self):
            title = self.tr("Swarm status") if action == "status" else self.tr("Swarm clean-up")
            OutputDialog(self._context, self, title, output).open()

    def _enable(self, enabled: bool) -> None:
        for button in self._scripts:
            button.setEnabled(enabled)

    def showEvent(self, event: QShowEvent) -> None:
        if self._project.swarm_dir:
            self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()
