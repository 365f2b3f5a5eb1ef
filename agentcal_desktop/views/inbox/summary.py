"""What happened while the person was away."""

from PySide6.QtWidgets import QFrame

from agentcal_desktop.domain.digest import Digest
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.digest_words import digest_figures, nothing_text, since_text
from agentcal_desktop.views.widgets.labels import ElidedLabel, IconLabel, Label
from agentcal_desktop.views.widgets.layouts import STRETCH, clear, column, row


class Summary(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.digest: Digest | None = None
        self._load = context.loader(self)
        self._since, self._figures = ElidedLabel(role="section"), row(spacing=6)
        self.setLayout(column(self._since, self._figures, spacing=4, margins=(14, 10, 14, 11)))
        self.setMinimumHeight(62)

    def refresh(self) -> None:
        self._load(self._read)

    async def _read(self) -> None:
        context = self._context
        found = await context.backend.inbox.digest(context.absence.since(), context.project_filter)
        self._since.setText(since_text(found))  # after midnight the same moment is named with its day
        if found == self.digest:
            return
        self.digest = found
        figures = digest_figures(found)
        clear(self._figures)
        for icon, tone, text in figures:
            mark = IconLabel(context.theme, icon, tone, 15)
            self._figures.addLayout(row(mark, ElidedLabel(text, "strong"), 12, spacing=6))
        self._figures.addLayout(row(0 if figures else Label(nothing_text()), STRETCH), 1)
