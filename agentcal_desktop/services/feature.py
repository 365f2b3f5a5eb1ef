"""A part of the product that is built on the engine's core."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agentcal_desktop.services.engine import Engine


class Feature:
    """It creates tasks or reacts to their events. Making one only hooks it in; `start` begins its work."""

    def __init__(self, engine: "Engine") -> None:
        self.engine = engine
        self.store = engine.store
        self.hook_in()

    def hook_in(self) -> None:
        pass

    def start(self) -> None:
        """Anything that goes on in the background belongs to `engine.background`, which ends it."""
