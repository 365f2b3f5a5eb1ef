"""The bar under an attempt's diff, from which that attempt is picked."""

from PySide6.QtWidgets import QFrame, QWidget

from agentcal_desktop.domain.contests import Contest
from agentcal_desktop.views.changes.wording import titles_text
from agentcal_desktop.views.contest.view import ContestView
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.widgets.buttons import OneClickButton
from agentcal_desktop.views.widgets.feet import keep_toasts_above
from agentcal_desktop.views.widgets.labels import Label
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row


class PickBar(QFrame):
    def __init__(self, context: Context, view: ContestView, *others: QWidget) -> None:
        super().__init__()
        self._context, self._view = context, view
        self.pick, self.caution = OneClickButton("", "primary"), Label(wrap=True)
        self.caution.setContentsMargins(8, 0, 0, 0)
        buttons = row(*others, STRETCH, self.pick, spacing=0)
        self.setLayout(column(self.caution, buttons, spacing=4, margins=(6, 8, 10, 8)))
        keep_toasts_above(self)
        self.pick.clicked.connect(view.pick_chosen)
        view.chosen_changed.connect(self._offer)
        view.changes.shown.connect(self._offer)
        self._offer()

    def _offer(self) -> None:
        chosen, contest = self._view.chosen, self._view.contest
        is_decided = bool(contest and contest.task.picked_id)
        text = self.tr("Pick attempt {number} instead") if is_decided else self.tr("Pick attempt {number}")
        self.pick.setText(text.format(number=chosen.number) if chosen else self.tr("Pick"))
        self.pick.setEnabled(self._view.can_pick)
        self.pick.setVisible(not is_decided or bool(chosen and chosen.can_be_picked))
        self.caution.say(self._caution(contest) if contest and chosen else "")

    def _caution(self, contest: Contest) -> str:
        if not (self._view.chosen and self._view.chosen.can_be_picked):
            return self.tr("This attempt was not picked.") if contest.task.picked_id else ""
        if contest.next_tasks:
            text = self.tr(
                "Waiting to start from your pick: {titles}. After that, the pick cannot be undone."
            )
            return text.format(titles=titles_text(contest.next_tasks, most=2))
        project = self._context.cached.project(contest.task.project_id)
        if project and project.auto_merge:
            return self.tr("This project merges by itself. After that, the pick cannot be undone.")
        return self.tr("This attempt was not picked.") if contest.task.picked_id else ""
