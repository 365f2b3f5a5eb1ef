"""A contest on the Review page: its attempts side by side, and the bar from which one is picked."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from agentcal_desktop.domain.actions import Action
from agentcal_desktop.domain.records import Task
from agentcal_desktop.views.changes.offers import Offer
from agentcal_desktop.views.changes.requests import Requests
from agentcal_desktop.views.contest.view import ContestView
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.review.keys import Key
from agentcal_desktop.views.widgets.buttons import Button, OneClickButton
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row


class PickBar(QFrame):
    pass


class Picking(QWidget):
    revision_requested = Signal()
    skipped = Signal()

    def __init__(self, context: Context, requests: Requests) -> None:
        super().__init__()
        self._task: Task | None = None
        self.view = ContestView(context)
        self.view.tells_success = False
        self.pick = self._button("", "primary", Key.MERGE)
        self._revise = self._button(self.tr("Ask for changes"), "ghost", Key.REVISE)
        self._discard = self._button(self.tr("Discard all"), "ghost", Key.DISCARD)
        skip = self._button(self.tr("Skip"), "ghost", Key.SKIP)
        self.bar = PickBar()
        self.bar.setLayout(
            row(self._revise, self._discard, skip, STRETCH, self.pick, spacing=0, margins=(8, 10, 12, 10))
        )
        self.setLayout(column(self.view))

        self.pick.clicked.connect(self.view.pick_chosen)
        self._discard.clicked.connect(lambda: requests.discard(self._task) if self._task else None)
        self._revise.clicked.connect(self.revision_requested)
        skip.clicked.connect(self.skipped)
        self.view.chosen_changed.connect(self._offer)

    def show_task(self, task: Task | None) -> None:
        self._task = task
        self.view.show_task(task.id if task else None)
        self._offer()

    def control_for(self, offers: Offer) -> Button | None:
        """A pick stands in for the merge."""
        button = {Offer.MERGE: self.pick, Offer.DISCARD: self._discard}.get(offers)
        return button if button and button.isEnabled() else None

    def _button(self, text: str, kind: str, key: Key) -> Button:
        button = OneClickButton(text, kind)
        button.show_key(key)
        return button

    def _offer(self) -> None:
        chosen, actions = self.view.chosen, self._task.actions if self._task else ()
        self.pick.setText(
            self.tr("Pick attempt {number}").format(number=chosen.number) if chosen else self.tr("Pick")
        )
        self.pick.setEnabled(bool(chosen and chosen.can_be_picked))
        self._discard.setEnabled(Action.DISCARD in actions)
        self._revise.setEnabled(Action.PICK in actions)
