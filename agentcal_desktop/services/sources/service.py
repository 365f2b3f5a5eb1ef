from agentcal_desktop.services.feature import Feature


class Sources(Feature):
    pass
