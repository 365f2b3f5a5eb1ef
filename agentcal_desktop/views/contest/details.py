"""What is said of the chosen attempt above its diff: by the judge, by its agent, or by its failure."""

from PySide6.QtWidgets import QWidget

from agentcal_desktop.domain.actions import Action
from agentcal_desktop.domain.contests import Attempt
from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.states import EndReason, Status
from agentcal_desktop.views import words
from agentcal_desktop.views.contest.card import attempt_name
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.task_actions import perform, task_actions
from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.trying.bar import TryBar
from agentcal_desktop.views.trying.evidence import Evidence
from agentcal_desktop.views.widgets.buttons import IconButton, OneClickButton
from agentcal_desktop.views.widgets.fold import FOLD_INSET, FoldLine
from agentcal_desktop.views.widgets.labels import ElidedLabel, Label
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row
from agentcal_desktop.views.widgets.markdown import MarkdownText

# Of a text until all of it is asked for, so that the diff begins on the screen.
_MOST_CHARACTERS, _MOST_LINES = 400, 5
_ERROR_LINES, _LONGEST_LINE = 6, 200


class FoldedText(QWidget):
    """Markdown under its name. Folded, it is one line that has the first words."""

    def __init__(self, theme: Theme, icon: str, name: str) -> None:
        super().__init__()
        self._name, self.line = name, FoldLine(theme, icon)
        self.text = MarkdownText(theme, most_characters=_MOST_CHARACTERS, most_lines=_MOST_LINES)
        self.text.setContentsMargins(FOLD_INSET, 0, 0, 4)
        self.setLayout(column(self.line, self.text, spacing=0))
        self.line.toggled.connect(self.text.setVisible)
        self.text.hide()

    def say(self, text: str | None) -> None:
        self.text.set_text(text or "")
        self.setVisible(bool(text))
        self.line.set(self._name, self.text.shown_text())


class ChosenDetails(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, theme = context, context.theme
        self._task: Task | None = None
        self.caption, self._model = ElidedLabel(role="strong"), ElidedLabel(role="small")
        self.retry = OneClickButton(self.tr("Retry"), icon="rotate-ccw", theme=theme)
        conversation = IconButton(theme, "messages-square", self.tr("Open its conversation"), size=24)
        self.problem = Label(role="error", wrap=True, selectable=True)
        self._waiting = Label(role="small", wrap=True)
        self.summary = FoldedText(theme, "bot", self.tr("Summary"))
        self.reason = FoldedText(theme, "trophy", self.tr("The judge's reason"))
        self.try_bar, self.evidence = TryBar(context), Evidence(context)
        top = row(self.caption, self._model, STRETCH, self.retry, conversation, spacing=6)
        parts = (top, self.problem, self._waiting, self.summary, self.reason, self.try_bar, self.evidence)
        self.setLayout(column(*parts, spacing=3, margins=(2, 0, 8, 6)))
        conversation.clicked.connect(lambda: context.open_task(self._task.id) if self._task else None)
        self.retry.clicked.connect(self._retry)

    def show_attempt(self, attempt: Attempt | None, holder: Task | None) -> None:
        """`holder` has the attempt's work: the attempt itself, or its task after the pick."""
        self._task = attempt.task if attempt else None
        self.try_bar.show_task(holder)
        self.evidence.show_task(holder)
        self.setVisible(attempt is not None)
        if not (attempt and holder):
            return
        task, agent = attempt.task, self._context.cached.agent(attempt.task.agent_id)
        self.caption.setText(attempt_name(attempt.number, self._context.feed.agent_name(task.agent_id)))
        self._model.say(attempt.model or (agent.model if agent else None))
        self.retry.setVisible(task.status is Status.FAILED and Action.RETRY in task.actions)
        has_failed = task.outcome is Status.FAILED and task.end_reason is not EndReason.STOPPED
        self.problem.say(_ends_of(translated(task.error)) if has_failed else "")
        self._waiting.say(words.waiting_text(task))
        self.summary.say(holder.result)
        self.reason.say(attempt.reason)

    def set_unfolded(self, is_unfolded: bool) -> None:
        for text in (self.summary, self.reason):
            text.line.setChecked(is_unfolded)

    def _retry(self) -> None:
        if self._task:
            perform(self._context, self, task_actions()[Action.RETRY], self._task, in_panel=True)


def _ends_of(error: str) -> str:
    """The first line says how it ended, and the last lines of output usually say why."""
    lines = [line[:_LONGEST_LINE] for line in error.splitlines() if line.strip()]
    return "\n".join(lines[:1] + lines[1:][-_ERROR_LINES:])
