"""Which endings of a run are tried again, and when."""

from datetime import timedelta

from agentcal_desktop.domain.states import Fault, Outcome

_LONGEST_RETRY_PAUSE = timedelta(minutes=10)
USAGE_LIMIT_WAIT = timedelta(minutes=30)  # when the CLI states no reset


def is_retryable(outcome: Outcome, fault: Fault | None) -> bool:
    return outcome in (Outcome.TIMED_OUT, Outcome.STALLED, Outcome.LOST) or fault is Fault.TRANSIENT


def backoff(failures: int, first: timedelta, longest: timedelta, factor: float = 2) -> timedelta:
    """Gives the pause after this many earlier failures in a row, never shorter than `first`."""
    return timedelta(
        seconds=min(first.total_seconds() * factor ** min(failures, 50), max(first, longest).total_seconds())
    )


def retry_pause(first_seconds: int, retries_spent: int) -> timedelta:
    return backoff(retries_spent, timedelta(seconds=first_seconds), _LONGEST_RETRY_PAUSE, factor=3)
