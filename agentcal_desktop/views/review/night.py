"""The night in one line, at the head of the Review page."""

from PySide6.QtCore import QObject

from agentcal_desktop.domain.digest import Digest
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.digest_words import digest_figures, digest_line
from agentcal_desktop.views.widgets.labels import Label


class NightLine(QObject):
    def __init__(self, context: Context, label: Label) -> None:
        super().__init__(label)
        self._context, self._label = context, label
        self._digest: Digest | None = None
        self._undecided = 0
        self._load = context.loader(self)

    def refresh(self) -> None:
        self._load(self._read)

    def show_count(self, undecided: int) -> None:
        self._undecided = undecided
        self._show()

    async def _read(self) -> None:
        context = self._context
        self._digest = await context.backend.inbox.digest(context.absence.since(), context.project_filter)
        self._show()

    def _show(self) -> None:
        left = self.tr("{count} to decide").format(count=self._undecided)
        parts = [left if self._undecided else self.tr("Nothing to decide")]
        if self._digest and digest_figures(self._digest):
            parts.append(digest_line(self._digest))
        self._label.setText(" · ".join(parts))
