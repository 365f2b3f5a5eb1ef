"""The port on which other programs reach AgentCal."""

from PySide6.QtWidgets import QAbstractSpinBox, QWidget

from agentcal_desktop.views.context import Context
from agentcal_desktop.views.settings.rows import NumberRow
from agentcal_desktop.views.widgets.labels import Label
from agentcal_desktop.views.widgets.layouts import column


class LocalApi(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        about = self.tr("The command line, scripts and other agents use it. Only this computer can reach it.")
        port = NumberRow(
            context,
            "port",
            self.tr("Port"),
            self.tr("The server moves at once. 0 picks any free port."),
            0,
            65_535,
        )
        port.input.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.setLayout(column(Label(about, "muted", wrap=True), 4, port, spacing=0))
