"""The Attempts tab: each run of the task, newest first."""

from PySide6.QtWidgets import QBoxLayout, QFrame

from agentcal_desktop.domain.records import Run
from agentcal_desktop.domain.states import Outcome, Purpose
from agentcal_desktop.views import task_state, words
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.record_list import RecordList
from agentcal_desktop.views.widgets.growing import PlainText
from agentcal_desktop.views.widgets.labels import Label, Pill
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row
from agentcal_desktop.views.words import usage_text


class AttemptCard(QFrame):
    pass


class Attempts(RecordList[tuple[str, Run]]):
    async def read(self, task_id: str) -> list[tuple[str, Run]]:
        named, attempts = [], 0
        for run in await self.context.backend.tasks.runs(task_id):
            attempts += run.purpose is Purpose.AGENT
            names = {
                Purpose.SETUP: self.tr("Setup"),
                Purpose.FOLLOW_UP: self.tr("Follow-up"),
                Purpose.CHECK: self.tr("Check"),
                Purpose.REVIEW: self.tr("Review"),
            }
            named.append((names.get(run.purpose, self.tr("Attempt {n}").format(n=attempts)), run))
        return named[::-1]

    def _outcome(self, outcome: Outcome | None) -> tuple[str, str, str]:
        return {
            None: (self.tr("Running"), "running", "play"),
            Outcome.SUCCEEDED: (self.tr("Succeeded"), "completed", "check"),
            Outcome.FAILED: (self.tr("Failed"), "failed", "x"),
            Outcome.KILLED: (self.tr("Killed"), *task_state.STOPPED_MARK),
            Outcome.TIMED_OUT: (self.tr("Timed out"), "failed", "timer"),
            Outcome.STALLED: (self.tr("Stalled"), "failed", "pause"),
            Outcome.LOST: (self.tr("Lost"), "failed", "circle-alert"),
            Outcome.USAGE_LIMITED: (self.tr("Usage limit"), "queued", "hourglass"),
            Outcome.COULD_NOT_START: (self.tr("Could not start"), "failed", "circle-alert"),
        }[outcome]

    def draw(self, record: tuple[str, Run]) -> QBoxLayout:
        name, run = record
        counts = [count for count in (run.input_tokens, run.output_tokens) if count is not None]
        facts = [
            self.context.feed.agent_name(run.agent_id),
            words.duration_text((run.ended_at - run.started_at).total_seconds() / 60) if run.ended_at else "",
            usage_text(sum(counts) if counts else None, run.cost_usd),
        ]
        outcome = Pill(self.context.theme, *self._outcome(run.outcome))
        top = row(Label(name, "strong"), outcome, STRETCH, Label(words.moment_text(run.started_at), "small"))
        summary = Label(" · ".join(filter(None, facts)), "muted", wrap=True)
        card = AttemptCard()
        card.setLayout(content := column(top, summary, spacing=6, margins=(12, 10, 12, 10)))
        if run.error:
            content.addWidget(error := PlainText(self.tr("Error"), 6))
            error.set_text(translated(run.error))
        elif run.result:
            content.addWidget(result := PlainText(self.tr("Result"), 6))
            result.set_text(run.result)
        return row(card)
