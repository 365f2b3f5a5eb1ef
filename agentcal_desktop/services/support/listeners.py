"""A list of callbacks, each of which can be removed again."""

import logging
from collections.abc import Callable
from typing import Generic, ParamSpec

_log = logging.getLogger(__name__)
_Arguments = ParamSpec("_Arguments")


class Listeners(Generic[_Arguments]):
    def __init__(self) -> None:
        self._callbacks: dict[object, Callable[_Arguments, object]] = {}

    def add(self, callback: Callable[_Arguments, object]) -> Callable[[], None]:
        key = object()
        self._callbacks[key] = callback

        def remove() -> None:
            self._callbacks.pop(key, None)

        return remove

    def __call__(self, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> None:
        for callback in list(self._callbacks.values()):
            try:
                callback(*args, **kwargs)
            except Exception:  # the event has happened, and the other listeners must still hear of it
                _log.exception("A listener failed")
