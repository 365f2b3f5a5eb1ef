"""How AgentCal is opened: at login, and from the applications menu."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from agentcal_desktop.services.backend.settings import LauncherKind
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.forms.switches import save_switch
from agentcal_desktop.views.settings.rows import SettingRow
from agentcal_desktop.views.widgets.labels import Label
from agentcal_desktop.views.widgets.layouts import column
from agentcal_desktop.views.widgets.switch import Switch


class Startup(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._load = context.loader(self)
        self._switches: dict[LauncherKind, Switch] = {}
        login = self._row(
            "login",
            self.tr("Start at login"),
            self.tr("Opens in the tray, if there is one, so that queued tasks and schedules start."),
        )
        self._menu = self._row(
            "menu",
            self.tr("Show in the applications menu"),
            self.tr("Also gives the window its icon in the dock."),
        )
        demo = Label(self.tr("The demo leaves your desktop as it is."), "muted", wrap=True)
        self.setLayout(column(demo, login, self._menu, spacing=0))
        demo.setVisible(context.cached.is_demo)
        self._menu.hide()

    def showEvent(self, event: QShowEvent) -> None:
        self._load(self._read)  # the system's own settings may have changed a launcher

    def _row(self, kind: LauncherKind, name: str, hint: str) -> SettingRow:
        context = self._context
        self._switches[kind] = switch = Switch(context.theme, name)
        switch.setAccessibleDescription(hint)
        switch.setEnabled(not context.cached.is_demo)
        switch.clicked.connect(
            lambda on: save_switch(context, switch, context.backend.settings.set_launcher(kind, on))
        )
        return SettingRow(name, hint, switch)

    async def _read(self) -> None:
        launchers = await self._context.backend.settings.launchers()
        self._menu.setVisible("menu" in launchers)
        for kind, is_on in launchers.items():
            self._switches[kind].setChecked(is_on)
