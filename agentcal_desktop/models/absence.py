"""When the person was last away, which is where the summary of what happened begins."""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import cast

from PySide6.QtCore import QEvent, QObject, QSettings, Signal
from PySide6.QtGui import QGuiApplication, QWindow

ABSENCE_SECONDS = 3600  # without a key, a click or the wheel
STAY_SECONDS = 180  # less use than this is a glance, after which the same summary goes on
_LONGEST_PAUSE = 60  # a pause between two inputs counts as use for at most so many seconds
_IDLE_SECONDS = 60  # after which what appears on the screen may have no reader
_NOTED_EVERY = 5
_DAY = 86_400
_INPUT = (QEvent.Type.KeyPress, QEvent.Type.MouseButtonPress, QEvent.Type.Wheel)
_SINCE, _SEEN, _STAYED = "absence/since", "absence/last_input", "absence/stayed_seconds"


class Absence(QObject):
    """Follows the input to the app's windows. Its state is in the preferences, so a restart changes nothing."""

    returned = Signal()  # the first input after `is_idle`

    def __init__(
        self, prefs: QSettings, parent: QObject | None = None, clock: Callable[[], float] = time.time
    ) -> None:
        super().__init__(parent)
        self._prefs, self._clock = prefs, clock
        if application := cast(QGuiApplication | None, QGuiApplication.instance()):
            application.focusWindowChanged.connect(self._watch)
            self._watch(application.focusWindow())

    def since(self) -> datetime:
        """When the last real absence began; before the first, a day before the summary was first asked for."""
        self._begin_anew_if_away()
        if not 0 < self._stored(_SINCE) <= self._clock():  # the clock may have been set back
            self._prefs.setValue(_SINCE, self._clock() - _DAY)
        return datetime.fromtimestamp(self._stored(_SINCE), UTC)

    def is_idle(self) -> bool:
        return 0 < self._stored(_SEEN) <= self._clock() - _IDLE_SECONDS

    def note_input(self) -> None:
        now, was_idle = self._clock(), self.is_idle()
        pause = now - self._stored(_SEEN)
        if 0 <= pause < _NOTED_EVERY:
            return
        self._begin_anew_if_away()
        if 0 < pause < ABSENCE_SECONDS:
            self._prefs.setValue(_STAYED, self._stored(_STAYED) + min(pause, _LONGEST_PAUSE))
        self._prefs.setValue(_SEEN, now)
        if was_idle:
            self.returned.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _INPUT:
            self.note_input()
        return False

    def _watch(self, window: QWindow | None) -> None:
        # A window gets its widgets' input. A filter on the application would also get every paint and timer.
        if window:
            window.installEventFilter(self)

    def _begin_anew_if_away(self) -> None:
        left = self._stored(_SEEN)
        if self._clock() - left >= ABSENCE_SECONDS and self._stored(_STAYED) >= STAY_SECONDS:
            self._prefs.setValue(_SINCE, left)
            self._prefs.setValue(_STAYED, 0.0)

    def _stored(self, key: str) -> float:
        return cast(float, self._prefs.value(key, 0.0, float))
