"""A switch that saves as soon as it is turned."""

from collections.abc import Awaitable

from shiboken6 import isValid

from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.widgets.switch import Switch


def save_switch(context: Context, switch: Switch, saving: Awaitable[object]) -> None:
    """On a refusal the switch goes back, and the refusal is shown."""
    wanted = switch.isChecked()

    async def save() -> None:
        try:
            await saving
        except Refusal:
            if isValid(switch):
                switch.setChecked(not wanted)
            raise

    context.launch(save())
