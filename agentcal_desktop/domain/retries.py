"""Which endings of a run are tried again, and when."""

from datetime import timedelta

from agentcal_desktop.domain.states import Fault, Outcome

_LONGEST_BACKOFF_SECONDS = 600
USAGE_LIMIT_WAIT = timedelta(minutes=30)  # when the CLI states no reset


def is_retryable(outcome: Outcome, fault: Fault | None) -> bool:
    return outcome in (Outcome.TIMED_OUT, Outcome.STALLED, Outcome.LOST) or fault is Fault.TRANSIENT


def backoff(first_seconds: int, retries_spent: int) -> timedelta:
    return timedelta(
        seconds=min(first_seconds * 3**retries_spent, max(first_seconds, _LONGEST_BACKOFF_SECONDS))
    )
