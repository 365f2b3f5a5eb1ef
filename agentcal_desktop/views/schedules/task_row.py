"""The task panel's link to the schedule that made a task."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QLayout, QWidget

from agentcal_desktop.domain.errors import NotFound
from agentcal_desktop.domain.records import Task
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.schedules.links import open_schedule
from agentcal_desktop.views.widgets.layouts import STRETCH, row
from agentcal_desktop.views.widgets.value import Value


class ScheduleProperty(QObject):
    def __init__(self, context: Context, add_row: Callable[[str, str, QLayout], QWidget]) -> None:
        super().__init__()
        self._context = context
        self._wanted_id: str | None = None
        self._shown_id = ""
        self._link = Value(context.theme, self.tr("Schedule"))
        self._link.clicked.connect(lambda: open_schedule(context, self._shown_id))
        self._row = add_row("repeat", self.tr("Schedule"), row(self._link, STRETCH))
        self.setParent(self._row)
        self._load = context.loader(self)

    def show_task(self, task: Task) -> None:
        self._wanted_id = task.schedule_id
        self._row.setVisible(bool(task.schedule_id))
        if task.schedule_id:
            if task.schedule_id != self._shown_id:
                self._shown_id = ""
                self._link.set("", enabled=False)
            self._load(partial(self._read, task.schedule_id))

    async def _read(self, schedule_id: str) -> None:
        name = None
        with suppress(NotFound):
            name = (await self._context.backend.schedules.get(schedule_id)).name
        if schedule_id == self._wanted_id:
            self._shown_id = schedule_id
            if name is None:
                self._link.set(self.tr("Deleted"), color="muted", enabled=False)
            else:
                self._link.set(name)
