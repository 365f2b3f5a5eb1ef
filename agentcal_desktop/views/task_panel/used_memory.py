"""The task panel's Memory tab: what each run was told."""

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QBoxLayout, QFrame

from agentcal_desktop.domain.memory import MemoryUse
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.memory.words import kind_name
from agentcal_desktop.views.record_list import RecordList
from agentcal_desktop.views.task_panel.activity import Activity
from agentcal_desktop.views.widgets.labels import Label
from agentcal_desktop.views.widgets.layouts import column, row


class UsedCard(QFrame):
    pass


class UsedMemory(RecordList[MemoryUse]):
    """Adds itself to the tabs, and is offered only for a task that was told something."""

    def __init__(self, context: Context, activity: Activity) -> None:
        name = QCoreApplication.translate("UsedMemory", "Memory")
        resumed = QCoreApplication.translate("UsedMemory", "Its runs went on with an earlier conversation.")
        super().__init__(context, name, resumed)
        self._activity = activity
        self._asked_id: str | None = None
        self._load_offer = context.loader(self)
        activity.add_tab(name, self, self.show_task, under_more=True)
        activity.offer_tab(self, False)

    def show_task(self, task_id: str | None) -> None:
        self._asked_id = task_id
        self._load_offer(self._offer)
        super().show_task(task_id)

    async def _offer(self) -> None:
        task_id = self._asked_id
        was_used = bool(task_id and await self.context.backend.memory.was_used(task_id))
        if task_id == self._asked_id:
            self._activity.offer_tab(self, was_used)

    async def read(self, task_id: str) -> list[MemoryUse]:
        return await self.context.backend.memory.used(task_id)

    def draw(self, record: MemoryUse) -> QBoxLayout:
        heading = Label(self.tr("Run {number} was told").format(number=record.run_number), "strong")
        card = UsedCard()
        card.setLayout(content := column(heading, spacing=8, margins=(12, 10, 12, 10)))
        for entry in record.entries:
            text = Label(entry.text, wrap=True, selectable=True)
            content.addLayout(column(Label(kind_name(entry.kind), "small"), text, spacing=1))
        return row(card)
