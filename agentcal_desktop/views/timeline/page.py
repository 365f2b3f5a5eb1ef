"""The timeline page: what each agent did, and what it will do."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget
from tzlocal import get_localzone

from agentcal_desktop.models.timeline import TimelineModel
from agentcal_desktop.views import words
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.page_header import PageHeader, days_text
from agentcal_desktop.views.timeline.gantt import Gantt
from agentcal_desktop.views.widgets.buttons import Button, IconButton
from agentcal_desktop.views.widgets.empty import EmptyState
from agentcal_desktop.views.widgets.layouts import column


class TimelinePage(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        theme = context.theme
        self.model = TimelineModel(context.backend, context.feed, context.jobs, get_localzone(), self)
        self.gantt = gantt = Gantt(context, self.model)
        zoom_out = IconButton(theme, "zoom-out", self.tr("Zoom out (-)"))
        zoom_in = IconButton(theme, "zoom-in", self.tr("Zoom in (+)"))
        earlier = IconButton(theme, "chevron-left", self.tr("Earlier (Page Up)"))
        now = Button(self.tr("Now"))
        later = IconButton(theme, "chevron-right", self.tr("Later (Page Down)"))
        self.header = PageHeader(context, "", "route", zoom_out, zoom_in, 8, earlier, now, later)
        new_button = Button(self.tr("New task"), "primary", icon="plus", theme=theme)
        self.empty = EmptyState(
            theme,
            "chart-gantt",
            self.tr("No tasks in these hours"),
            self.tr("Each agent's work appears here, past and forecast. Zoom out, or add a task."),
            new_button,
        )
        self.empty.setObjectName("timelineEmpty")
        self.empty.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.empty.setFixedSize(380, 200)
        over_chart = column(self.empty)
        over_chart.setAlignment(self.empty, Qt.AlignmentFlag.AlignCenter)
        gantt.setLayout(over_chart)
        layout = column(self.header, gantt, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setFocusProxy(gantt)
        zoom_out.clicked.connect(lambda: gantt.zoom(-1))
        zoom_in.clicked.connect(lambda: gantt.zoom(1))
        earlier.clicked.connect(lambda: gantt.turn(-1))
        later.clicked.connect(lambda: gantt.turn(1))
        now.clicked.connect(gantt.show_now)
        new_button.clicked.connect(lambda: context.new_task())
        gantt.laid_out.connect(self._describe)

    def showEvent(self, event: QShowEvent) -> None:
        self.model.set_live(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.model.set_live(False)

    def _describe(self) -> None:
        days = self.model.asked_days
        self.header.title.setText(days_text(days[0], days[-1]))
        self.empty.setVisible(days == self.model.days and not any(band.tasks for band in self.gantt.bands))
        if not self.model.days:  # nothing has been read yet
            return
        if path := self.gantt.critical:
            summary = self.tr("Critical path, in blue: {count} tasks, {duration} of work, likely done {time}")
            self.header.summary.setText(
                summary.format(
                    count=len(path),
                    duration=words.duration_text(sum(map(self.model.minutes_left, path))),
                    time=words.moment_text(path[-1].end),
                )
            )
        else:
            self.header.summary.setText(self.tr("No critical path: no coming task waits for another"))
