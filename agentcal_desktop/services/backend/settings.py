"""The engine's settings, and the launchers, which belong to the window's own computer."""

from typing import Literal

from agentcal_desktop.domain.config import Config
from agentcal_desktop.services.backend.area import Area
from agentcal_desktop.services.desktop.autostart import Launcher, at_login, in_menu
from agentcal_desktop.services.support.inputs import ConfigInput as ConfigInput

LauncherKind = Literal["login", "menu"]


class SettingsArea(Area):
    async def update(self, given: ConfigInput) -> Config:
        return self._engine.settings.update(given)

    async def api_url(self) -> str | None:
        """Where the API really answers, which need not be the chosen port. None until the server listens."""
        return self._engine.api_url

    async def launchers(self) -> dict[LauncherKind, bool]:
        """Whether each launcher that this system has is on."""
        return {kind: launcher.is_on() for kind, launcher in self._launchers().items()}

    async def set_launcher(self, kind: LauncherKind, on: bool) -> None:
        self._launchers()[kind].turn(on)

    def _launchers(self) -> dict[LauncherKind, Launcher]:
        launchers: dict[LauncherKind, Launcher] = {"login": at_login(self._engine.home)}
        if menu := in_menu(self._engine.home):
            launchers["menu"] = menu
        return launchers
