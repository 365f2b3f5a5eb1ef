"""What a chart is given to show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Series:
    """A value for each place along the chart. Bars stack; None leaves a gap in a line."""

    layers: dict[str, Sequence[float | None]]  # by the theme's colour token
    label: Callable[[int], str]  # names a place under the chart
    reading: Callable[[int], str]  # says what is at a place
    summary: str  # shown while no place is pointed at
    value_text: Callable[[float], str]  # for the marks up the side
    line: bool = False
    ceiling: float | None = None
    unknown: Sequence[int] = ()  # places with work of unknown value; they get a ring

    def __len__(self) -> int:
        return len(next(iter(self.layers.values())))
