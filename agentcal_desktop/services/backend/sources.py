"""The window's calls about sources."""

from agentcal_desktop.services.backend.area import Area


class SourcesArea(Area):
    pass
