"""Notices that the computer's clock was set, says so, and keeps waiting work from being stranded by it."""

import logging
import sys
import time
from datetime import timedelta

from sqlmodel import col, select

from agentcal_desktop.domain.events import ClockSetBack
from agentcal_desktop.domain.states import Status
from agentcal_desktop.domain.text import Text, joined
from agentcal_desktop.services.support.background import Background
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.tables import EventRow, TaskRow, utc_now

_log = logging.getLogger(__name__)

_SMALLEST_JUMP = timedelta(minutes=1)


class Clock:
    def __init__(self, store: Store, background: Background) -> None:
        self._store = store
        self._background = background
        self._clock_offset = _clock_offset()

    def start(self) -> None:
        """Starts watching the clock, which may also have been set back while the app was closed."""
        self._background.woke.add(self._check_for_jump)
        with self._store.read() as session:
            latest = session.exec(
                select(EventRow.timestamp).order_by(col(EventRow.id).desc()).limit(1)
            ).first()
        if latest:
            self._clock_offset += max(timedelta(0), latest - utc_now())

    def _check_for_jump(self) -> None:
        jump = (setting := _clock_offset()) - self._clock_offset
        if jump <= -_SMALLEST_JUMP:
            self._bring_forward(-jump)
        self._clock_offset = setting
        if abs(jump) >= _SMALLEST_JUMP:
            span = _duration_text(abs(jump))
            news = (
                Text("The computer's clock has jumped forward by {time}.", time=span)
                if jump > timedelta(0)
                else Text("The computer's clock has jumped back by {time}.", time=span)
            )
            words = joined(
                " ",
                [
                    news,
                    Text("Start times and schedules follow the new time; running agents are not affected."),
                ],
            )
            _log.warning(words)
            self._background.problems(words)
            self._background.wake_all()

    def _bring_forward(self, lost: timedelta) -> None:
        """Moves retries and schedules earlier, or they would wait until the clock had caught up again."""
        with self._store.write() as transaction:
            session = transaction.session
            pausing = select(TaskRow.id).where(
                TaskRow.status == Status.QUEUED, col(TaskRow.retry_at).is_not(None)
            )
            for task in map(transaction.task, session.exec(pausing).all()):
                task.retry_at = task.retry_at and task.retry_at - lost
            transaction.emit(ClockSetBack(lost.total_seconds()))


def _clock_offset() -> timedelta:
    """Gives the wall clock's offset from a clock that nobody can set and that runs while the computer sleeps."""
    if sys.platform == "win32":
        steady = time.monotonic()
    else:
        steady = time.clock_gettime(time.CLOCK_BOOTTIME if sys.platform == "linux" else time.CLOCK_MONOTONIC)
    return timedelta(seconds=time.time() - steady)


def _duration_text(span: timedelta) -> str:
    if (days := round(span / timedelta(days=1))) >= 2:
        return Text("{count} days", count=days)
    if (hours := round(span / timedelta(hours=1))) >= 2:
        return Text("{count} hours", count=hours)
    return Text("{count} min", count=round(span.total_seconds() / 60))
