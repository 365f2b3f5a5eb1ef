"""The window's calls about upkeep."""

from agentcal_desktop.services.backend.area import Area


class UpkeepArea(Area):
    pass
