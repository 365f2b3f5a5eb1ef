from agentcal_desktop.services.feature import Feature


class Changes(Feature):
    pass
