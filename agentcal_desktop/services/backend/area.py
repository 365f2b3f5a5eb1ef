"""A group of the backend's calls."""

from agentcal_desktop.services.engine import Engine


class Area:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
