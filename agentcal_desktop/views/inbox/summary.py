"""What happened since the person last looked."""

from datetime import UTC, datetime
from typing import cast

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QFrame

from agentcal_desktop.domain.digest import Digest, Look
from agentcal_desktop.views import words
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.widgets.labels import ElidedLabel, IconLabel, Label
from agentcal_desktop.views.widgets.layouts import STRETCH, clear, column, row

_EVENT, _TIME = "inbox/looked_event", "inbox/looked_at"


class Summary(QFrame):
    """A look is recorded only when the page is left, so the summary stands while the page is open."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.digest: Digest | None = None
        self._shown: Look | None = None
        self._load = context.loader(self)
        self._since, self._figures = ElidedLabel(role="section"), row(spacing=6)
        self.setLayout(column(self._since, self._figures, spacing=4, margins=(14, 10, 14, 11)))
        self.setMinimumHeight(62)

    def refresh(self) -> None:
        self._load(self._read)

    def hideEvent(self, event: QHideEvent) -> None:
        if self._shown and not event.spontaneous():
            self._context.prefs.setValue(_EVENT, self._shown.event_id)
            self._context.prefs.setValue(_TIME, self._shown.at.timestamp())

    def _last_look(self) -> Look | None:
        prefs = self._context.prefs
        seconds = cast(float, prefs.value(_TIME, 0.0, float))
        event_id = cast(int, prefs.value(_EVENT, 0, int))
        return Look(event_id, datetime.fromtimestamp(seconds, UTC)) if seconds else None

    async def _read(self) -> None:
        last = self._last_look()
        found, self._shown = await self._context.backend.inbox.digest(last, self._context.project_filter)
        self._show(found, first_look=last is None)

    def _show(self, found: Digest, *, first_look: bool) -> None:
        if found == self.digest:
            return
        self.digest = found
        since = self.tr("Since {time}") if first_look else self.tr("Since you last looked, {time}")
        self._since.setText(since.format(time=words.moment_text(found.since)))
        counts = (
            (found.completed, "circle-check", "running", self.tr("{count} completed")),
            (found.failed, "circle-alert", "failed", self.tr("{count} failed")),
            (found.stopped, "square", "muted", self.tr("{count} stopped")),
            (found.pull_requests, "git-pull-request", "pr_open", self.tr("{count} opened a pull request")),
            (found.declined, "shield-off", "queued", self.tr("{count} declined unanswered")),
        )
        figures = [(icon, tone, text.format(count=count)) for count, icon, tone, text in counts if count]
        if found.cost_usd:
            figures.append(("coins", "muted", words.cost_text(found.cost_usd)))
        elif found.tokens:
            figures.append(("coins", "muted", words.tokens_text(found.tokens)))
        clear(self._figures)
        for icon, tone, text in figures:
            mark = IconLabel(self._context.theme, icon, tone, 15)
            self._figures.addLayout(row(mark, ElidedLabel(text, "strong"), 12, spacing=6))
        self._figures.addLayout(row(0 if figures else Label(self.tr("Nothing has ended.")), STRETCH), 1)
