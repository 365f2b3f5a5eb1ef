"""The window's calls about audit."""

from agentcal_desktop.services.backend.area import Area


class AuditArea(Area):
    pass
