"""How much agents are reminded of, and whether memory is tidied."""

from PySide6.QtWidgets import QWidget

from agentcal_desktop.views.context import Context
from agentcal_desktop.views.settings.nights import AmountRow
from agentcal_desktop.views.settings.rows import NumberRow
from agentcal_desktop.views.widgets.amount import AmountInput
from agentcal_desktop.views.widgets.layouts import column


class MemorySettings(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.budget = NumberRow(
            context,
            "memory_budget_chars",
            self.tr("Characters of memory in a prompt"),
            self.tr("The entries most relevant to the task go first. With 0, agents are told none."),
            0,
            100_000,
            lowest_means=self.tr("None"),
        )
        self.budget.input.setSingleStep(500)
        self.tidy = AmountRow(
            context,
            "memory_tidy_after_idle_min",
            self.tr(
                "An agent draws lessons from archived tasks and merges duplicates. "
                "This spends tokens. It stops as soon as a task wants to start."
            ),
            AmountInput(self.tr("Idle minutes before a tidy-up"), 100_000, self.tr("Never")),
        )
        self.setLayout(column(self.budget, self.tidy, spacing=0))
