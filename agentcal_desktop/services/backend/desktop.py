"""The window's calls about desktop."""

from agentcal_desktop.services.backend.area import Area


class DesktopArea(Area):
    pass
