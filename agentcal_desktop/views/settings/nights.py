"""What keeps an unattended night going, and what it may cost."""

from PySide6.QtWidgets import QWidget

from agentcal_desktop.views.context import Context
from agentcal_desktop.views.settings.rows import CONTROL_WIDTH, ConfigRow, SwitchRow, subheading
from agentcal_desktop.views.widgets.amount import AmountInput
from agentcal_desktop.views.widgets.layouts import column


class AmountRow(ConfigRow):
    """For a setting that may be unset, or a fraction."""

    def __init__(self, context: Context, field: str, hint: str, control: AmountInput) -> None:
        self.input = control
        control.setFixedWidth(CONTROL_WIDTH)
        control.setKeyboardTracking(False)
        super().__init__(context, field, control.accessibleName(), hint, control)
        control.valueChanged.connect(self._chosen)

    def show_value(self, value: float | None) -> None:
        self.input.set_amount(value)
        self._displayed = self.input.amount()

    def _chosen(self) -> None:
        if self.input.amount() != self._displayed:  # Enter on a rounded figure must not round what is stored
            self._displayed = self.input.amount()
            self.save(self._displayed)


class Nights(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        no_cap = self.tr("No cap")
        rows = (
            SwitchRow(
                context,
                "keep_awake",
                self.tr("Keep the computer awake"),
                self.tr("On mains power, while anything runs or is due within 12 hours."),
            ),
            AmountRow(
                context,
                "decline_approvals_after_min",
                self.tr("If nobody answers in time, the agent is told to go on without it. Questions wait."),
                AmountInput(
                    self.tr("Minutes before an approval is declined"), 100_000, self.tr("Never"), decimals=2
                ),
            ),
            subheading(self.tr("Budget of one task")),
            AmountRow(
                context,
                "task_max_cost_usd",
                self.tr(
                    "A cap stops the run, keeps its work and asks in the inbox. A task can have its own."
                ),
                AmountInput(self.tr("Dollars for a task"), 1e9, no_cap, decimals=3),
            ),
            AmountRow(
                context,
                "task_max_tokens",
                self.tr("Also holds for agents that report no cost."),
                AmountInput(self.tr("Tokens for a task"), 1e15, no_cap),
            ),
            subheading(self.tr("Budget of one day")),
            AmountRow(
                context,
                "daily_max_cost_usd",
                self.tr("At the cap, all agents stop until midnight, or until you allow more."),
                AmountInput(self.tr("Dollars for a day"), 1e9, no_cap, decimals=3),
            ),
            AmountRow(
                context,
                "daily_max_tokens",
                self.tr("Input and output, across all agents and projects."),
                AmountInput(self.tr("Tokens for a day"), 1e15, no_cap),
            ),
        )
        self.setLayout(column(*rows, spacing=0))
