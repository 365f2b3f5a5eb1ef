"""The window's calls about forges."""

from agentcal_desktop.services.backend.area import Area


class ForgesArea(Area):
    pass
