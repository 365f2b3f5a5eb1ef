from agentcal_desktop.services.feature import Feature


class Swarms(Feature):
    pass
