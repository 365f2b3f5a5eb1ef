from agentcal_desktop.services.feature import Feature


class Awake(Feature):
    pass
