"""When a schedule fires. Every moment given is in UTC, and each is later than the one before."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from itertools import count, takewhile
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.domain.recurrence_text import explain_cron, explain_interval
from agentcal_desktop.domain.text import Text

UNNAMED_ZONE = "local"  # the local zone, on a system that gives it no name
_ALIASES = {
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@hourly": "0 * * * *",
}
_FIELDS = {
    Text("second"): Text("0 to 59"),
    Text("minute"): Text("0 to 59"),
    Text("hour"): Text("0 to 23"),
    Text("day-of-month"): Text("a day that the month has, from 1 to 31, or L for the last"),
    Text("month"): Text("1 to 12, or JAN to DEC"),
    Text("day-of-week"): Text("0 to 7 (both are Sunday), or SUN to SAT"),
}
_SOME_DAY = datetime(2000, 1, 1, tzinfo=UTC)
_MINUTE, _DAY = timedelta(minutes=1), timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Cron:
    fields: tuple[str, ...]  # six, with the seconds first
    zone: tzinfo

    def explain(self) -> str:
        return explain_cron(CronSim(" ".join(self.fields), _SOME_DAY))

    def after(self, moment: datetime) -> Iterator[datetime]:
        # Near a change of the clocks, a wall time that has passed may still have its firing ahead.
        offset = min((moment + _DAY * n).astimezone(self.zone).utcoffset() or timedelta() for n in (-1, 0, 1))
        wall = (moment.astimezone(UTC) + offset - _MINUTE).replace(tzinfo=None)
        seconds = sorted(CronSim(f"{self.fields[0]} * * * * *", wall).seconds)
        for minute in self._minutes(CronSim(" ".join(self.fields[1:]), wall)):
            for second in seconds:
                if (firing := minute + timedelta(seconds=second)) > moment:
                    yield (moment := firing)

    def _minutes(self, wall_times: CronSim) -> Iterator[datetime]:
        """Yields the minutes that fire, in UTC.

        When the clocks change, a schedule that runs in every hour follows real time. Any other schedule fires
        once for each time that it names.
        """
        follows_real_time = len(wall_times.hours) == 24
        repeats: deque[datetime] = deque()
        for wall in wall_times:
            first, second = _readings(wall, self.zone)
            if first > second and follows_real_time:
                continue
            while first > second:  # the clocks skip this wall time
                wall += _MINUTE
                first, second = _readings(wall, self.zone)
            while repeats and repeats[0] < first:
                yield repeats.popleft()
            yield first
            if first < second and follows_real_time:
                repeats.append(second)


@dataclass(frozen=True, slots=True)
class Interval:
    seconds: int
    anchor: datetime

    def explain(self) -> str:
        return explain_interval(self.seconds)

    def after(self, moment: datetime) -> Iterator[datetime]:
        step = timedelta(seconds=self.seconds)
        return (self.anchor + step * n for n in count((moment - self.anchor) // step + 1))


Recurrence = Cron | Interval


def parse_cron(expression: str, zone: tzinfo) -> Cron:
    text = _ALIASES.get(expression.strip().lower(), expression)
    if text.lstrip().startswith("@"):
        raise Invalid("cron_expr: the names that can be used are {aliases}.", aliases=_ALIASES)
    fields = ["*" if field == "?" else field for field in text.split()]
    if len(fields) not in (5, 6):
        raise Invalid(
            "cron_expr: give five fields (minute, hour, day-of-month, month, day-of-week), or six with "
            "the second first. This has {count}.",
            count=len(fields),
        )
    cron = Cron(("0", *fields)[-6:], zone)
    try:
        fires = any(CronSim(" ".join(cron.fields), _SOME_DAY))
    except CronSimError as error:
        place = list(map(str, _FIELDS)).index(str(error).removeprefix("Bad "))
        name, allowed = list(_FIELDS.items())[place]
        raise Invalid(
            'cron_expr: the {name} field, "{given}", is not valid. Use {allowed}.',
            name=name,
            given=cron.fields[place],
            allowed=allowed,
        ) from None
    if not fires:
        raise Invalid(
            "cron_expr: the day-of-month and day-of-week fields never meet, so it would never fire."
        )
    return cron


def zone_named(name: str) -> ZoneInfo:
    """Finds a zone by name, in any letter case and with spaces for underscores."""
    if known := zone_names().get(name.strip().replace(" ", "_").lower()):
        return ZoneInfo(known)
    raise Invalid('timezone: "{name}" is not an IANA zone name, such as Asia/Shanghai or UTC.', name=name)


@cache
def zone_names() -> dict[str, str]:
    return {name.lower(): name for name in sorted(available_timezones() - {"localtime", "Factory"})}


def name_of_zone(zone: tzinfo) -> str:
    """Gives the zone's name as a schedule stores it."""
    return zone_names().get(str(zone).lower(), UNNAMED_ZONE)


def latest(recurrence: Recurrence, first: datetime, limit: datetime) -> datetime:
    """Gives the last firing up to `limit`. `first` is a known firing.

    The search goes backwards from `limit`, because `first` may be years ago.
    """
    reach = timedelta(seconds=2)
    while True:
        since = max(first, limit - reach)
        if (last := max(takewhile(limit.__ge__, recurrence.after(since)), default=None)) or since == first:
            return last or first
        reach *= 2


def _readings(wall: datetime, zone: tzinfo) -> tuple[datetime, datetime]:
    """Gives a wall time's two readings in UTC.

    They are equal for an ordinary time, in order for a repeated time, and reversed for a skipped time.
    """
    return wall.replace(tzinfo=zone).astimezone(UTC), wall.replace(tzinfo=zone, fold=1).astimezone(UTC)
