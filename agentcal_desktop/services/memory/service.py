from agentcal_desktop.services.feature import Feature


class Memories(Feature):
    pass
