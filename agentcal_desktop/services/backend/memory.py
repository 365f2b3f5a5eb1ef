"""The window's calls about memory."""

from agentcal_desktop.services.backend.area import Area


class MemoryArea(Area):
    pass
