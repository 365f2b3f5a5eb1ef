from agentcal_desktop.services.feature import Feature


class Upkeep(Feature):
    pass
