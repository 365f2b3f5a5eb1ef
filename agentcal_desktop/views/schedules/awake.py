"""Says in the sidebar whether the computer is kept awake, whenever there is work that needs it."""

import asyncio
from contextlib import aclosing

from PySide6.QtWidgets import QWidget

from agentcal_desktop.domain.awake import AwakeState
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.widgets.labels import ElidedLabel, IconLabel, plain_tooltip
from agentcal_desktop.views.widgets.layouts import STRETCH, row


class AwakeIndicator(QWidget):
    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent)
        self._mark, self.words = IconLabel(context.theme, "coffee", size=13), ElidedLabel(role="small")
        self.setLayout(row(self._mark, self.words, STRETCH, spacing=6, margins=(10, 4, 10, 4)))
        self.hide()
        # Not `context.launch`, which is for work that ends: closing the context would wait for this task.
        following = asyncio.ensure_future(self._follow(context))

        async def stop() -> None:
            following.cancel()
            await asyncio.wait([following])

        context.on_close(stop)
        self.destroyed.connect(lambda: following.cancel())

    async def _follow(self, context: Context) -> None:
        async with aclosing(context.backend.schedules.awake_states()) as states:
            async for state in states:
                self._show(state)

    def _show(self, state: AwakeState) -> None:
        looks = {
            AwakeState.HOLDING: (
                self.tr("Staying awake"),
                self.tr("Work is running or due within 12 hours, so this computer will not sleep by itself."),
            ),
            AwakeState.ON_BATTERY: (
                self.tr("May sleep on battery"),
                self.tr("Work is running or due soon. Plug this computer in to keep it awake."),
            ),
            AwakeState.UNAVAILABLE: (
                self.tr("Cannot prevent sleep"),
                self.tr("This system does not let AgentCal keep it awake. Turn off sleep in its settings."),
            ),
        }
        self.setVisible(state in looks)
        text, more = looks.get(state, ("", ""))
        self._mark.set_icon(*(("coffee", "running") if state is AwakeState.HOLDING else ("moon", "queued")))
        self.words.setText(text)
        self.setAccessibleName(text)
        self.setAccessibleDescription(more)
        self.setToolTip(plain_tooltip(more))
