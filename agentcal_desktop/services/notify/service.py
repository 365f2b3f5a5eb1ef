from agentcal_desktop.services.feature import Feature


class Notifications(Feature):
    pass
