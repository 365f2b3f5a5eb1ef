"""Opening a schedule from another page."""

from PySide6.QtCore import QObject, Signal

from agentcal_desktop.views.context import Context


class ScheduleLinks(QObject):
    followed = Signal(str)  # a schedule's id


def links_of(context: Context) -> ScheduleLinks:
    return context.findChild(ScheduleLinks) or ScheduleLinks(context)


def open_schedule(context: Context, schedule_id: str) -> None:
    context.show_page("schedules")
    links_of(context).followed.emit(schedule_id)
