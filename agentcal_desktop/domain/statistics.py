"""What the agents got done. Rates are percentages; durations are those of completed tasks."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from agentcal_desktop.domain.states import Status

LONGEST_PERIOD_DAYS = 3660


@dataclass(frozen=True, slots=True)
class Tally:
    """Sums that can be added up across days."""

    completed: int = 0
    failed: int = 0
    timed: int = 0  # the completed tasks that have a duration
    minutes: float = 0
    runs: int = 0
    tokens: int | None = None
    cost_usd: float | None = None
    unpriced_runs: int = 0

    @property
    def avg_duration_min(self) -> float | None:
        return round(self.minutes / self.timed, 2) if self.timed else None

    @property
    def success_rate(self) -> float | None:
        ended = self.completed + self.failed
        return round(100 * self.completed / ended, 1) if ended else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Figures:
    """The tasks and runs that ended from one local day to another, both included. None is unknown."""

    first_day: date
    last_day: date
    completed: int
    failed: int
    avg_duration_min: float | None
    success_rate: float | None
    runs: int
    tokens: int | None
    cost_usd: float | None
    unpriced_runs: int  # runs of unknown cost, which `cost_usd` leaves out


@dataclass(frozen=True, slots=True, kw_only=True)
class Totals:
    total_tasks: int
    completed_tasks: int
    failed_tasks: int
    avg_duration_min: float
    success_rate: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Utilization:
    agent_id: str
    name: str
    runs: int
    busy_minutes: float
    utilization: float  # of the agent's slot time, since the period began or the agent was added
    tokens: int | None
    cost_usd: float | None
    unpriced_runs: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Statistics:
    """`totals` and `by_status` cover all time; the rest covers `period`."""

    totals: Totals
    by_status: dict[Status, int]
    agent_utilization: list[Utilization]
    period: Figures
    daily: list[Figures]
    weekly: list[Figures]
    monthly: list[Figures]


def figures(days: list[date], tallies: Mapping[date, Tally]) -> Figures:
    parts = [tallies[day] for day in days if day in tallies]
    whole = parts[0] if len(parts) == 1 else _added(parts)
    return Figures(
        first_day=days[0],
        last_day=days[-1],
        completed=whole.completed,
        failed=whole.failed,
        avg_duration_min=whole.avg_duration_min,
        success_rate=whole.success_rate,
        runs=whole.runs,
        tokens=whole.tokens,
        cost_usd=rounded_cost(whole.cost_usd),
        unpriced_runs=whole.unpriced_runs,
    )


def series(days: Iterable[date], tallies: Mapping[date, Tally], key: Callable[[date], int]) -> list[Figures]:
    """Gives figures for each run of days with the same key, including days without activity."""
    return [figures(list(group), tallies) for _, group in groupby(days, key)]


def rounded_cost(cost_usd: float | None) -> float | None:
    return None if cost_usd is None else round(cost_usd, 6)


def _added(parts: list[Tally]) -> Tally:
    tokens = [part.tokens for part in parts if part.tokens is not None]
    costs = [part.cost_usd for part in parts if part.cost_usd is not None]
    return Tally(
        completed=sum(part.completed for part in parts),
        failed=sum(part.failed for part in parts),
        timed=sum(part.timed for part in parts),
        minutes=sum(part.minutes for part in parts),
        runs=sum(part.runs for part in parts),
        tokens=sum(tokens) if tokens else None,
        cost_usd=sum(costs) if costs else None,
        unpriced_runs=sum(part.unpriced_runs for part in parts),
    )
