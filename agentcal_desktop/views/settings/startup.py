"""How AgentCal is opened: at login, and from the applications menu."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from agentcal_desktop.services.desktop.autostart import Launcher, at_login, in_menu
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.settings.rows import SettingRow
from agentcal_desktop.views.widgets.labels import Label
from agentcal_desktop.views.widgets.layouts import column
from agentcal_desktop.views.widgets.switch import Switch


class LauncherRow(SettingRow):
    def __init__(self, context: Context, launcher: Launcher, name: str, hint: str) -> None:
        self.switch = Switch(context.theme, name)
        super().__init__(name, hint, self.switch)
        self._context, self._launcher = context, launcher
        self.switch.setAccessibleDescription(hint)
        self.switch.setEnabled(not context.engine.home.is_demo)
        self.switch.clicked.connect(self._turn)

    def showEvent(self, event: QShowEvent) -> None:
        self.switch.setChecked(self._launcher.is_on())

    def _turn(self, on: bool) -> None:
        self._context.attempt(lambda: self._launcher.turn(on))
        self.switch.setChecked(self._launcher.is_on())


class Startup(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        home = context.engine.home
        hint = self.tr("Opens in the tray, if there is one, so that queued tasks and schedules start.")
        rows: list[QWidget] = [LauncherRow(context, at_login(home), self.tr("Start at login"), hint)]
        if menu := in_menu(home):
            hint = self.tr("Also gives the window its icon in the dock.")
            rows.append(LauncherRow(context, menu, self.tr("Show in the applications menu"), hint))
        if home.is_demo:
            rows.insert(0, Label(self.tr("The demo leaves your desktop as it is."), "muted", wrap=True))
        self.setLayout(column(*rows, spacing=0))
