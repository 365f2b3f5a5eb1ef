"""The chosen result: what it is, its summary and diff, and the decision."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from agentcal_desktop.domain.diffs import Diff
from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.review_list import Result
from agentcal_desktop.views import words
from agentcal_desktop.views.changes.offers import Offer
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.diff.view import ChangesView
from agentcal_desktop.views.review.card import DecisionCard
from agentcal_desktop.views.review.change_request import ChangeRequest
from agentcal_desktop.views.review.keys import Key
from agentcal_desktop.views.review.summary import ResultSummary
from agentcal_desktop.views.task_actions import offers_revision
from agentcal_desktop.views.task_state import checks_text, icon_of, progress_text, state_name, tone_of
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.labels import ElidedLabel, Pill
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row

# A key that is pressed sooner after a diff came on the screen was meant for the result before it.
_GLANCE_MS = 350


class ResultPane(QWidget):
    skipped = Signal()
    sent_back = Signal(str)  # the task's id
    diff_shown = Signal(str)

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.task: Task | None = None
        self._glanced_at: dict[str, str] | None = None  # the commits of the diff on the screen
        self._glance = QTimer(self, singleShot=True, interval=_GLANCE_MS)
        self.title, self.facts = ElidedLabel(role="heading"), ElidedLabel(role="small")
        self._state = Pill(context.theme)
        conversation = Button(self.tr("Conversation"), "ghost", icon="messages-square", theme=context.theme)
        conversation.show_key(Key.OPEN)
        self.summary, self.changes = ResultSummary(context), ChangesView(context)
        self.changes.set_lead(self.summary)
        self.card = DecisionCard(context, self._diff_seen)
        self.request = ChangeRequest(context, self.changes)
        heading = column(self.title, row(self._state, self.facts, STRETCH), spacing=2)
        top = row(heading, conversation, margins=(2, 4, 0, 0))
        top.setStretch(0, 1)
        self.setLayout(layout := column(top, self.changes, self.request, self.card))
        layout.setStretch(1, 1)

        conversation.clicked.connect(self.open_conversation)
        self.changes.shown.connect(self._note_diff)
        self.card.revise.clicked.connect(self.ask_for_changes)
        self.card.skip.clicked.connect(self.skipped)
        self.card.changes_requested.connect(self.changes.show_latest)
        self.request.closed.connect(self._close_request)
        self.request.sent.connect(self._note_sent)

    @property
    def has_been_read(self) -> bool:
        """Whether the result has been on the screen for long enough that a key can be meant for it."""
        return self.isVisible() and self._glanced_at is not None and not self._glance.isActive()

    def show_result(self, result: Result) -> None:
        before, self.task = self.task, (task := result.task)
        if before is None or before.id != task.id:
            self._glanced_at = None
            self._close_request()
        self.title.setText(task.title)
        self._show_facts(task)
        self.summary.show_result(result)
        if task != before:
            self.changes.show_task(task.id)
            self.card.show_task(task)
        self._state.setVisible(self.card.isHidden())  # else the card says where the work stands

    def clear(self) -> None:
        self.task = self._glanced_at = None
        self._close_request()
        self.changes.show_task(None)

    def press(self, offers: Offer) -> bool:
        """False if the card has no such button now."""
        if control := self.card.control_for(offers):
            control.click()
        return control is not None

    def ask_for_changes(self) -> None:
        if self.task and offers_revision(self.task) and self.task.id not in self.card.requests.pending:
            self.request.open_for(self.task.id)

    def open_conversation(self) -> None:
        if self.task:
            self._context.open_task(self.task.id)

    def _show_facts(self, task: Task) -> None:
        self._state.set(progress_text(task) or state_name(task), tone_of(task), icon_of(task))
        facts = (
            self._context.feed.agent_name(task.agent_id),
            words.moment_text(task.completed_at) if task.completed_at else "",
            words.duration_text(task.actual_duration_min) if task.actual_duration_min else "",
            "" if task.cost_usd is None else words.cost_text(task.cost_usd, task.cost_is_partial),
            checks_text(task),
        )
        self.facts.setText(" · ".join(filter(None, facts)))

    def _diff_seen(self) -> Diff | None:
        return None if self._glanced_at is None else self.changes.diff_seen()

    def _note_diff(self, task_id: str) -> None:
        if not (self.task and self.task.id == task_id):
            return
        # Another task's landing changes the diff's base and its parents, but adds nothing unread.
        commits = (self.changes.diff_seen() or Diff()).commits
        if self._glanced_at is None or not commits.items() <= self._glanced_at.items():
            self._glance.start()
        self._glanced_at = commits
        self.card.redraw()
        self.diff_shown.emit(task_id)

    def _close_request(self) -> None:
        if self.request.isAncestorOf(self.window().focusWidget() or self):
            self.changes.focus_lines()
        self.request.hide()

    def _note_sent(self, task_id: str) -> None:
        if self.task and self.task.id == task_id:
            self._close_request()
        self.sent_back.emit(task_id)
