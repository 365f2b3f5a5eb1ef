"""The Prompt tab: exactly what each run was sent."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from agentcal_desktop.domain.records import Prompt
from agentcal_desktop.views.clipboard import copy_text
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.widgets.buttons import IconButton
from agentcal_desktop.views.widgets.inputs import Combo, TextInput
from agentcal_desktop.views.widgets.layouts import column, row


class Prompts(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._task_id: str | None = None
        self._prompts: list[Prompt] = []
        self._load = context.loader(self)
        self.run = Combo(self.tr("Run"))
        self.text = TextInput(self.tr("Prompt"), self.tr("Nothing has been sent to an agent yet."))
        self.text.setObjectName("promptText")
        self.text.setReadOnly(True)
        self.text.setFont(context.theme.mono())
        self.text.setMinimumHeight(40)
        copy = IconButton(context.theme, "copy", self.tr("Copy the prompt"))
        copy.clicked.connect(lambda: copy_text(context, self.text.text()))
        self.run.currentIndexChanged.connect(self._show_chosen)
        self.setLayout(column(row(self.run, copy), self.text))
        context.feed.log_grew.connect(self._follow_log)

    def show_task(self, task_id: str | None) -> None:
        if task_id != self._task_id:
            self._task_id = task_id
            self._load.cancel()
            self._show([])
        self._read()

    def showEvent(self, event: QShowEvent) -> None:
        self._read()

    def _follow_log(self, task_id: str) -> None:
        if task_id == self._task_id and not self._prompts:  # a run's prompt is written after it is announced
            self._read()

    def _read(self) -> None:
        if self.isVisible() and self._task_id:
            self._load(partial(self._read_prompts, self._task_id))

    async def _read_prompts(self, task_id: str) -> None:
        self._show(await self._context.backend.logs.prompts(task_id))

    def _show(self, prompts: list[Prompt]) -> None:
        if prompts != self._prompts:
            self._prompts = prompts
            name = self.tr("Prompt {n} of {all}")
            options = [(one, name.format(n=n, all=len(prompts))) for n, one in enumerate(prompts, 1)]
            self.run.set_options(options, prompts[-1] if prompts else None)
        self.run.setEnabled(len(prompts) > 1)

    def _show_chosen(self) -> None:
        self.text.set_text(prompt.text if (prompt := self.run.value()) else "")
