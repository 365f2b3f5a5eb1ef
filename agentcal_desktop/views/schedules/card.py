"""One schedule: when it fires, how it last went, and what can be done to it."""

from PySide6.QtWidgets import QFrame

from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.schedules import FiringKind, Schedule
from agentcal_desktop.services.features.schedules.inputs import ScheduleInput
from agentcal_desktop.views import task_state, words
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.schedules.form import ScheduleForm
from agentcal_desktop.views.schedules.history import History
from agentcal_desktop.views.widgets.buttons import IconButton
from agentcal_desktop.views.widgets.dialogs import confirm
from agentcal_desktop.views.widgets.labels import ElidedLabel, Label, Pill
from agentcal_desktop.views.widgets.layouts import column, row
from agentcal_desktop.views.widgets.switch import Switch
from agentcal_desktop.views.words import short_title


class ScheduleCard(QFrame):
    def __init__(self, context: Context, schedule: Schedule) -> None:
        super().__init__()
        theme = context.theme
        self._context, self.schedule = context, schedule
        self.switch = Switch(theme, self.tr("Enabled"))
        self._name, self._when, self._facts = (ElidedLabel(role=role) for role in ("strong", "", "small"))
        self._last = Pill(theme)
        self._problem = Label(role="error", wrap=True)
        run = IconButton(theme, "play", self.tr("Run now"))
        edit = IconButton(theme, "pencil", self.tr("Edit"))
        delete = IconButton(theme, "trash-2", self.tr("Delete"))
        self.fold = IconButton(theme, "chevron-down", "")
        self.history = History(context, schedule.id)
        about = column(self._name, self._when, self._facts, spacing=3)
        head = row(self.switch, 10, about, 10, self._last, 8, run, edit, delete, self.fold, spacing=2)
        head.setStretch(2, 1)
        self.setLayout(column(head, self._problem, self.history, spacing=10, margins=(12, 12, 12, 12)))
        self.switch.clicked.connect(self._turn)
        run.clicked.connect(self._run)
        edit.clicked.connect(lambda: ScheduleForm(context, self, self.schedule).open())
        delete.clicked.connect(self._delete)
        self.fold.clicked.connect(lambda: self.unfold(self.history.isHidden()))
        self.unfold(False)

    def unfold(self, shown: bool) -> None:
        if shown:
            self.history.read()
            self.fold.set_icon("chevron-up", self.tr("Hide the history"))
        else:
            self.fold.set_icon("chevron-down", self.tr("Show the history"))
        self.history.setVisible(shown)

    def show_schedule(self, schedule: Schedule, last: Task | None) -> None:
        self.schedule, engine, feed = schedule, self._context.engine, self._context.feed
        self.setAccessibleName(schedule.name)
        self.switch.setChecked(schedule.enabled)
        self._name.setText(schedule.name)
        elsewhere = schedule.cron_expr and schedule.timezone != str(engine.store.zone)
        when = translated(schedule.explanation)
        self._when.setText(f"{when} ({schedule.timezone})" if elsewhere else when)
        due, early = schedule.next_run_at, schedule.wake_offset_seconds
        facts = (
            self.tr("Next: {time}").format(time=words.moment_text(due)) if due else self.tr("Off"),
            self.tr("starts {time} early").format(time=words.duration_text(early / 60)) if early else "",
            feed.project_name(schedule.project_id),
            feed.agent_name(schedule.agent_id),
            self.tr("to {channels}").format(channels=", ".join(schedule.targets)) if schedule.targets else "",
        )
        self._facts.setText(" · ".join(filter(None, facts)))
        self._last.setVisible(last is not None)
        if last:
            self._last.set(task_state.state_name(last), task_state.tone_of(last), task_state.icon_of(last))
        refused = [
            one.reason for one in engine.schedules.firings(schedule.id, 1) if one.kind is FiringKind.REFUSED
        ]
        self._problem.say(
            self.tr("It could not run last time. {reason}").format(reason=translated(refused[0]))
            if refused
            else ""
        )
        if not self.history.isHidden():
            self.history.read()

    def _turn(self, on: bool) -> None:
        self._context.launch(
            self._context.engine.schedules.update(self.schedule.id, ScheduleInput.parse({"enabled": on}))
        )

    def _run(self) -> None:
        context = self._context
        if task := context.attempt(lambda: context.engine.schedules.run_now(self.schedule.id)):
            context.open_task(task.id)

    def _delete(self) -> None:
        context, schedule = self._context, self.schedule
        confirm(
            self,
            self.tr("Delete {name}?").format(name=short_title(schedule.name)),
            self.tr("It will not fire again. The tasks that it made stay."),
            self.tr("Delete"),
            lambda: context.attempt(lambda: context.engine.schedules.delete(schedule.id)),
        )
