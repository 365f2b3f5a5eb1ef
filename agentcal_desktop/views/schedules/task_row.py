"""The task panel's link to the schedule that made a task."""

from contextlib import suppress
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from agentcal_desktop.domain.errors import NotFound
from agentcal_desktop.domain.records import Task
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.schedules.links import open_schedule
from agentcal_desktop.views.widgets.layouts import STRETCH, row
from agentcal_desktop.views.widgets.value import Value

if TYPE_CHECKING:
    from agentcal_desktop.views.task_panel.properties import Properties


class ScheduleProperty(QObject):
    def __init__(self, context: Context, properties: "Properties") -> None:
        super().__init__(properties)
        self._context, self._schedule_id = context, ""
        self._link = Value(context.theme, self.tr("Schedule"))
        self._link.clicked.connect(lambda: open_schedule(context, self._schedule_id))
        self._row = properties.add_row("repeat", self.tr("Schedule"), row(self._link, STRETCH))

    def show_task(self, task: Task) -> None:
        self._row.setVisible(bool(task.schedule_id))
        if task.schedule_id:
            self._schedule_id = task.schedule_id
            self._link.set(self.tr("Deleted"), color="muted", enabled=False)
            with suppress(NotFound):
                self._link.set(self._context.engine.schedules.get(task.schedule_id).name)
