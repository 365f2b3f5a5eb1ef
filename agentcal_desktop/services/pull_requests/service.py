from agentcal_desktop.services.feature import Feature


class PullRequests(Feature):
    pass
