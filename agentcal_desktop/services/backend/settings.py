"""The window's calls about settings."""

from agentcal_desktop.domain.config import Config
from agentcal_desktop.services.backend.area import Area
from agentcal_desktop.services.support.inputs import ConfigInput as ConfigInput


class SettingsArea(Area):
    async def update(self, given: ConfigInput) -> Config:
        return self._engine.settings.update(given)
