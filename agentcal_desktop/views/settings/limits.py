"""How much may run at once, and for how long."""

from PySide6.QtWidgets import QWidget

from agentcal_desktop.views.context import Context
from agentcal_desktop.views.settings.rows import NumberRow, SwitchRow, subheading
from agentcal_desktop.views.widgets.layouts import column

_MOST_MEGABYTES = 4 * 1024 * 1024
_MOST_MINUTES = 72 * 60


class Limits(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        megabytes, minutes = self.tr(" MB"), self.tr(" min")
        rows = (
            SwitchRow(
                context,
                "paused",
                self.tr("Pause the queue"),
                self.tr("Nothing new starts. Agents that are running go on."),
            ),
            NumberRow(
                context,
                "max_concurrent_agents",
                self.tr("Agents at once"),
                self.tr("Across all agents and projects. Further tasks wait for a free slot."),
                1,
                100,
            ),
            subheading(self.tr("RAM")),
            NumberRow(
                context,
                "min_free_memory_mb",
                self.tr("RAM to keep free"),
                self.tr("A task waits if starting it would leave less than this."),
                0,
                _MOST_MEGABYTES,
                suffix=megabytes,
            ),
            NumberRow(
                context,
                "agent_memory_mb",
                self.tr("RAM for each agent"),
                self.tr("Counted as taken from the moment an agent starts, before it has grown."),
                0,
                _MOST_MEGABYTES,
                suffix=megabytes,
            ),
            subheading(self.tr("When a run goes wrong")),
            NumberRow(
                context,
                "timeout_seconds",
                self.tr("Time limit"),
                self.tr("A longer run is stopped and tried again. A task can have its own limit."),
                1,
                _MOST_MINUTES,
                suffix=minutes,
                scale=60,
            ),
            NumberRow(
                context,
                "stall_seconds",
                self.tr("Silence limit"),
                self.tr("An agent that is silent this long has stalled. A running command is not silence."),
                1,
                _MOST_MINUTES,
                suffix=minutes,
                scale=60,
            ),
            NumberRow(
                context,
                "retry_backoff_seconds",
                self.tr("Wait before a retry"),
                self.tr("Each further retry waits three times as long."),
                0,
                86_400,
                suffix=self.tr(" s"),
            ),
        )
        self.setLayout(column(*rows, spacing=0))
