"""What the sandbox blocked, to tick and allow."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFrame

from agentcal_desktop.domain.sandbox import Need
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.needs import need_text
from agentcal_desktop.views.widgets.buttons import Button, no_mnemonic
from agentcal_desktop.views.widgets.labels import ElidedLabel, IconLabel, plain_tooltip
from agentcal_desktop.views.widgets.layouts import STRETCH, clear, column, row, scrolled

_LINE_WIDTH = 560
_USUALLY_IN_SIGHT, MOST_IN_SIGHT = 3, 6


class BlockedCard(QFrame):
    allowed = Signal(list)  # of needs
    grown = Signal(int)  # the pixels that the list needs beyond its usual height

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._choices: dict[Need, QCheckBox] = {}
        self._list = column(spacing=6)
        self._allow = Button(self.tr("Allow and try again"), "primary")
        self._allow.clicked.connect(lambda: self.allowed.emit(self._chosen()))
        self._title = ElidedLabel(role="strong")
        head = row(IconLabel(context.theme, "shield-alert", "needs_you"), self._title, self._allow)
        head.setStretch(1, 1)
        choices = scrolled(column(self._list, STRETCH, spacing=0))
        choices.setMinimumHeight(24)
        self.setLayout(column(head, choices, spacing=4, margins=(12, 8, 8, 8)))

    def show_needs(self, needs: list[Need]) -> None:
        clear(self._list)
        self._title.setText(
            self.tr("The sandbox blocked {count} things. Allow them?").format(count=len(needs))
            if len(needs) > 1
            else self.tr("The sandbox blocked this. Allow it?")
        )
        self._choices = {need: QCheckBox() for need in needs}
        for index, (need, choice) in enumerate(self._choices.items()):
            shown = self.fontMetrics().elidedText(need_text(need), Qt.TextElideMode.ElideMiddle, _LINE_WIDTH)
            choice.setText(no_mnemonic(shown))
            choice.setChecked(index < MOST_IN_SIGHT)  # one click must allow nothing unseen
            choice.setToolTip(plain_tooltip(need_text(need)))
            choice.toggled.connect(lambda: self._allow.setEnabled(bool(self._chosen())))
            self._list.addWidget(choice)
        lines = list(self._choices.values())[_USUALLY_IN_SIGHT:MOST_IN_SIGHT]
        self.grown.emit(sum(line.sizeHint().height() + self._list.spacing() for line in lines))
        self._allow.setEnabled(True)

    def _chosen(self) -> list[Need]:
        return [need for need, choice in self._choices.items() if choice.isChecked()]
