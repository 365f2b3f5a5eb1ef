"""A part of the product that is built on the engine's core."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Generic, TypeVar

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


Kind = TypeVar("Kind", bound=Feature)


class OnFirstUse(Generic[Kind]):
    """An engine's feature, imported and made when it is first asked for."""

    def __init__(self, place: str) -> None:
        self._place = f"agentcal_desktop.services.{place}"

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name = name

    def __get__(self, engine: "Engine", _owner: type) -> Kind:
        feature: Kind = resolve_name(self._place)(engine)
        vars(engine)[self._name] = feature
        return feature
