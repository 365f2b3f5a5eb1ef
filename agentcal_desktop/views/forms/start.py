"""When a task may start: now, at a time, or not until it is released."""

from datetime import UTC, datetime, timedelta

from PySide6.QtCore import QDateTime, QLocale, Qt
from PySide6.QtGui import QTextCharFormat
from PySide6.QtWidgets import QCalendarWidget, QDateTimeEdit, QWidget

from agentcal_desktop.views.forms.form import Values
from agentcal_desktop.views.widgets.buttons import Segmented
from agentcal_desktop.views.widgets.labels import Label
from agentcal_desktop.views.widgets.layouts import STRETCH, row
from agentcal_desktop.views.words import clock_format


class StartPicker(QWidget):
    def __init__(self, scheduled_at: datetime | None, hold: bool) -> None:
        super().__init__()
        self._given = scheduled_at
        self.setAccessibleName(self.tr("Start time"))
        self.setMinimumHeight(32)
        modes = {"now": self.tr("Now"), "at": self.tr("At a time"), "hold": self.tr("Hold")}
        self.mode = Segmented(modes, self.tr("Start time"))
        self.mode.set_value("hold" if hold else "at" if scheduled_at else "now")
        self.mode.changed.connect(self._explain)

        next_hour = datetime.now().astimezone().replace(minute=0, second=0) + timedelta(hours=1)
        self.time = QDateTimeEdit(QDateTime.fromSecsSinceEpoch(int((scheduled_at or next_hour).timestamp())))
        self.time.setAccessibleName(self.tr("Start time"))
        self.time.setDisplayFormat(self.tr("d MMM yyyy, {time}").format(time=clock_format()))
        self.time.setCalendarPopup(True)
        self.time.setMinimumWidth(210)
        month = self.time.calendarWidget()
        month.setFirstDayOfWeek(QLocale().firstDayOfWeek())
        month.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
        month.setMinimumSize(266, 230)
        for weekend in (Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday):
            month.setWeekdayTextFormat(weekend, QTextCharFormat())
        self._as_loaded = self.time.dateTime()

        self._hint = Label(role="small")
        self.setLayout(row(self.mode, self.time, self._hint, STRETCH, spacing=12))
        self._explain()

    def values(self) -> Values:
        mode = self.mode.value()
        if mode != "at":
            return {"hold": mode == "hold", "scheduled_at": self._given if mode == "hold" else None}
        if self._given and self.time.dateTime() == self._as_loaded:
            return {"hold": False, "scheduled_at": self._given}
        minute = self.time.dateTime().toSecsSinceEpoch() // 60
        return {"hold": False, "scheduled_at": datetime.fromtimestamp(minute * 60, UTC)}

    def _explain(self) -> None:
        mode = self.mode.value()
        self.time.setVisible(mode == "at")
        hints = {
            "now": self.tr("As soon as an agent is free"),
            "hold": self.tr("Waits until you press Start"),
        }
        self._hint.say(hints.get(mode))
