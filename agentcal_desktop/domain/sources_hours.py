"""A project's agent hours, and the first free time in them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from itertools import count

from agentcal_desktop.domain.days import instant, local_day

Span = tuple[datetime, datetime]


@dataclass(frozen=True, slots=True)
class Limit:
    """At most `slots` tasks at once, of which the forecast already has `taken`."""

    slots: int
    taken: Sequence[Span]

    def has_room(self, start: datetime, end: datetime) -> bool:
        near = [(first, last) for first, last in self.taken if first < end and last > start]
        peaks = {max(first, start) for first, _ in near}
        return all(sum(first <= peak < last for first, last in near) < self.slots for peak in peaks)


def openings(hours: str, after: datetime, zone: tzinfo) -> Iterator[Span]:
    """Yields each stretch of hours such as "22:00-07:00" that ends after `after`. Equal ends mean all day."""
    opens, closes = (int(clock[:-3]) * 60 + int(clock[-2:]) for clock in hours.split("-"))
    if closes <= opens:
        closes += 24 * 60
    for days in count(-1):
        day = local_day(after, zone) + timedelta(days=days)
        start, end = instant(day, opens, zone), instant(day, closes, zone)
        if end > max(start, after):
            yield start, end


def first_room(
    hours: str, zone: tzinfo, earliest: datetime, length: timedelta, limits: Sequence[Limit]
) -> datetime:
    """Gives the first time at which a task can start and still end within the hours.

    A task that is longer than the hours starts when they open.
    """
    ends = sorted({end for limit in limits for _, end in limit.taken if end > earliest})
    return next(
        start
        for opens, closes in openings(hours, earliest, zone)
        for start in (max(opens, earliest), *(end for end in ends if opens < end < closes))
        if (start + length <= closes or start == opens)
        and all(limit.has_room(start, start + length) for limit in limits)
    )
