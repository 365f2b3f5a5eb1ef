"""One attempt of a contest: who made it, how it went, what the judge and the agent say, and Pick."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame

from agentcal_desktop.domain.contests import Attempt
from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.states import EndReason, Status
from agentcal_desktop.views import task_state, words
from agentcal_desktop.views.changes.wording import added_text, file_count_text, removed_text
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.widgets.buttons import ENTER_KEYS, Button, IconButton
from agentcal_desktop.views.widgets.labels import ElidedLabel, IconLabel, Label, Pill, restyle
from agentcal_desktop.views.widgets.layouts import STRETCH, boxed, column, row
from agentcal_desktop.views.widgets.markdown import MarkdownText

# Of a summary until it is unfolded, so that the diff stays near the cards.
_MOST_CHARACTERS, _MOST_LINES = 220, 6
_LONGEST_LINE = 400


class ContestCard(QFrame):
    chosen = Signal()
    pick_pressed = Signal()

    def __init__(self, context: Context, attempt: Attempt, contest: Task) -> None:
        super().__init__()
        self._context, theme = context, context.theme
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._name, self._model = ElidedLabel(role="strong"), ElidedLabel(role="small")
        self.open = IconButton(theme, "messages-square", self.tr("Open its conversation"), size=24)
        self.state, self.rank = Pill(theme), Pill(theme)
        self._files = Label(role="small")
        self._added, self._removed = Label(role="added"), Label(role="removed")
        self._usage = ElidedLabel(role="small")
        self._check_mark, self._check = IconLabel(theme, "check", size=14), ElidedLabel(role="small")
        self._check_line = boxed(row(self._check_mark, self._check, STRETCH, spacing=5))
        self._size_line = boxed(row(self._files, self._added, self._removed, STRETCH, spacing=6))
        self.problem = Label(role="small", wrap=True)
        self.reason = Label(wrap=True)
        self.reason.setObjectName("judge-reason")
        self.summary = MarkdownText(theme, most_characters=_MOST_CHARACTERS, most_lines=_MOST_LINES)
        self.summary.view.viewport().installEventFilter(self)
        self.pick = Button(self.tr("Pick"))
        number = Label(str(attempt.number), "key")
        top = row(number, self._name, self._model, STRETCH, self.open, spacing=6)
        state = row(self.state, STRETCH, self.pick, spacing=4)
        state.addStrut(30)  # the cards line up, with or without the button
        facts = column(self._size_line, self._check_line, self._usage, spacing=3)
        self.setLayout(
            column(
                top,
                state,
                facts,
                self.problem,
                self.rank,
                self.reason,
                self.summary,
                STRETCH,
                margins=(12, 10, 10, 12),
            )
        )
        self.pick.clicked.connect(self.pick_pressed)
        self.open.clicked.connect(self._open_conversation)
        self.show_attempt(attempt, contest)

    def show_attempt(self, attempt: Attempt, contest: Task) -> None:
        self.attempt, task = attempt, attempt.task
        name = self._context.feed.agent_name(task.agent_id)
        agent = self._context.cached.agent(task.agent_id)
        self._name.setText(name)
        self._model.say(attempt.model or (agent.model if agent else None))
        self._show_state(task, contest)
        self._show_rank(attempt)
        self._show_facts(attempt)
        self.summary.set_text(task.result or "")
        self.summary.setVisible(bool(task.result))
        self.pick.setVisible(attempt.can_be_picked)
        title = self.tr("Attempt {number}, by {agent}").format(number=attempt.number, agent=name)
        self.setAccessibleName(title)
        self.setAccessibleDescription(self.state.text())
        self.pick.setAccessibleDescription(title)

    def mark_chosen(self, is_chosen: bool) -> None:
        restyle(self, "chosen", is_chosen)
        self.pick.set_kind("primary" if is_chosen else "plain")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.chosen.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.hasFocus() and event.key() in (*ENTER_KEYS, Qt.Key.Key_Space):
            self.chosen.emit()
        else:
            super().keyPressEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The summary keeps its clicks, for selecting text."""
        if event.type() is QEvent.Type.MouseButtonPress:
            self.chosen.emit()
        return False

    def _open_conversation(self) -> None:
        self._context.open_task(self.attempt.task.id)

    def _show_state(self, task: Task, contest: Task) -> None:
        if task.id == contest.picked_id:
            self.state.set(self.tr("Picked"), "running", "circle-check")
        elif task.outcome is Status.COMPLETED and contest.picked_id:
            self.state.set(self.tr("Not picked"), "archived", "minus")
        else:
            progress = "" if task.needs_you else task_state.progress_text(task)
            name = progress or (
                task_state.outcome_name(task) if task.landing else task_state.state_name(task)
            )
            self.state.set(name, task_state.tone_of(task), task_state.icon_of(task))
        has_failed = task.outcome is Status.FAILED and task.end_reason is not EndReason.STOPPED
        error = translated(task.error).partition("\n")[0] if has_failed else ""
        restyle(self.problem, "role", "error" if error else "small")
        self.problem.say(_cut(error) or words.waiting_text(task))

    def _show_rank(self, attempt: Attempt) -> None:
        self.rank.setVisible(attempt.rank is not None)
        if attempt.rank == 1:
            self.rank.set(self.tr("Ranked best"), "pr_open", "trophy")
        elif attempt.rank:
            self.rank.set(self.tr("Ranked {rank}").format(rank=attempt.rank), "archived")
        self.reason.say(_cut(attempt.reason or ""))

    def _show_facts(self, attempt: Attempt) -> None:
        task = attempt.task
        self._size_line.setVisible(attempt.size is not None)
        if size := attempt.size:
            self._files.setText(file_count_text(size.files) if size.files else self.tr("No changes"))
            self._added.say(added_text(size.additions))
            self._removed.say(removed_text(size.deletions))
        passed = task_state.checks_text(task)
        has_failed = task.end_reason is EndReason.CHECK_FAILED
        self._check.setText(passed or self.tr("Check failed"))
        self._check_mark.set_icon(*(("check", "running") if passed else ("x", "failed")))
        self._check_line.setVisible(bool(passed) or has_failed)
        minutes, has_cost = task.actual_duration_min, task.cost_usd is not None or task.tokens
        usage = (
            words.duration_text(minutes) if minutes else "",
            words.cost_text(task.cost_usd, task.cost_is_partial) if has_cost else "",
        )
        self._usage.say(" · ".join(filter(None, usage)))


def _cut(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…"
