"""Decides when a run has timed out or stalled."""

from agentcal_desktop.domain.states import Outcome
from agentcal_desktop.domain.text import Text

# The runner looks several times a second, so a longer gap means that the computer slept.
_LONGEST_GAP = 2.0


class Watchdog:
    def __init__(self, timeout_seconds: float, stall_seconds: float, now: float) -> None:
        self._timeout, self._stall = timeout_seconds, stall_seconds
        self._last_look = now
        self._worked = self._silent = 0.0
        self.offline = False
        self.running_tools: set[str] = set()

    def heard(self) -> None:
        self._silent = 0

    def look(self, now: float, waits_for_person: bool) -> tuple[Outcome, str] | None:
        gap, self._last_look = now - self._last_look, now
        if gap > _LONGEST_GAP or waits_for_person or self.offline:
            return None
        self._worked += gap
        self._silent = 0 if self.running_tools else self._silent + gap
        if self._worked > self._timeout:
            return Outcome.TIMED_OUT, Text(
                "Timed out after {time} of work.", time=_duration_text(self._timeout)
            )
        if self._silent > self._stall:
            return Outcome.STALLED, Text(
                "Stalled: nothing was heard for {time}.", time=_duration_text(self._stall)
            )
        return None


def _duration_text(seconds: float) -> str:
    return (
        Text("{minutes:g} minutes", minutes=seconds / 60)
        if seconds >= 120
        else Text("{seconds:g} seconds", seconds=seconds)
    )
