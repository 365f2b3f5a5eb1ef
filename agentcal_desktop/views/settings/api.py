"""The port on which other programs reach AgentCal."""

from urllib.parse import urlsplit

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QAbstractSpinBox, QWidget

from agentcal_desktop.views.context import Context
from agentcal_desktop.views.settings.rows import NumberRow, SettingRow
from agentcal_desktop.views.widgets.labels import Label
from agentcal_desktop.views.widgets.layouts import column


class LocalApi(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._load = context, context.loader(self)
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
        self.address = Label(role="strong", selectable=True)
        self.mismatch = Label(role="warning", wrap=True)
        self.mismatch.hide()
        address = SettingRow(self.tr("Address"), self.tr("Where the API answers now."), self.address)
        self.setLayout(
            column(Label(about, "muted", wrap=True), 4, port, address, 8, self.mismatch, spacing=0)
        )
        # The server starts a moment after the window opens, and no event tells of that.
        self._look_again = QTimer(self, singleShot=True, interval=500)
        self._look_again.timeout.connect(self._refresh)
        context.feed.config_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            self._load(self._read)

    async def _read(self) -> None:
        url = await self._context.backend.settings.api_url()
        chosen = self._context.cached.config.port
        self.address.setText(url or self.tr("Not listening yet"))
        words = self.tr(
            "The API is not on port {port}: that port could not be used, or AgentCal was started with another. "
            "Choose a free port, or start AgentCal again once this one is free."
        )
        self.mismatch.say(words.format(port=chosen) if url and chosen not in (0, urlsplit(url).port) else "")
        if url is None:
            self._look_again.start()
