from agentcal_desktop.services.feature import Feature


class Pipelines(Feature):
    pass
