"""Python collects cycles in whichever thread happens to allocate. A Qt object freed in a worker can crash."""

import gc

from PySide6.QtCore import QAbstractEventDispatcher

_YOUNG_OBJECTS = 10_000
_PASSES_A_GENERATION = 10


def collect_only_on_this_thread() -> None:
    """Collects between the loop's events, so that no timer is needed."""
    gc.disable()
    QAbstractEventDispatcher.instance().awake.connect(_collect_if_due)


def _collect_if_due() -> None:
    young, middle, old = gc.get_count()
    if young > _YOUNG_OBJECTS:
        gc.collect(2 if old > _PASSES_A_GENERATION else 1 if middle > _PASSES_A_GENERATION else 0)
