"""A sum of costs, some of which may be unknown."""

from typing import NamedTuple


class Cost(NamedTuple):
    usd: float | None = None  # None: no price is known
    is_partial: bool = False  # `usd` leaves out runs that have no price, so the true cost is at least that

    @classmethod
    def of(cls, usd: float | None, unpriced_runs: int | None) -> "Cost":
        return cls(usd, usd is not None and bool(unpriced_runs))
