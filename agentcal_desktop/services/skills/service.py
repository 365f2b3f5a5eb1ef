from agentcal_desktop.services.feature import Feature


class Skills(Feature):
    pass
