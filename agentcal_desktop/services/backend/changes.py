"""The window's calls about changes."""

from agentcal_desktop.services.backend.area import Area


class ChangesArea(Area):
    pass
