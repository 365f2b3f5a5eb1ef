"""What happened while the person was away, and the way to the work that awaits a decision."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame

from agentcal_desktop.domain.digest import Digest
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.digest_words import digest_figures, nothing_text, since_text
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.labels import ElidedLabel, IconLabel, Label
from agentcal_desktop.views.widgets.layouts import STRETCH, clear, column, row

_ONE_ROW_FROM = 560


class Summary(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.digest: Digest | None = None
        self._load = context.loader(self)
        self._since, self._figures = ElidedLabel(role="section"), row(spacing=6)
        self.to_review = Button("", icon="arrow-right", theme=context.theme)
        self.to_review.clicked.connect(lambda: context.show_page("review"))
        self.to_review.hide()
        self._parts = layout = row(
            column(self._since, self._figures, spacing=4), self.to_review, margins=(14, 10, 14, 11)
        )
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setMinimumHeight(62)

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_wide, direction = self.width() >= _ONE_ROW_FROM, QBoxLayout.Direction
        self._parts.setDirection(direction.LeftToRight if is_wide else direction.TopToBottom)

    def refresh(self) -> None:
        self._load(self._read)

    async def _read(self) -> None:
        context = self._context
        found = await context.backend.inbox.digest(context.absence.since(), context.project_filter)
        count = await context.backend.review.count(context.project_filter)
        waits = self.tr("1 result to review") if count == 1 else self.tr("{count} results to review")
        self.to_review.setText(waits.format(count=count))
        self.to_review.setAccessibleName(self.to_review.text())
        self.to_review.setVisible(count > 0)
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
