"""The window's calls about swarms."""

from agentcal_desktop.services.backend.area import Area


class SwarmsArea(Area):
    pass
