from agentcal_desktop.services.feature import Feature


class Schedules(Feature):
    pass
