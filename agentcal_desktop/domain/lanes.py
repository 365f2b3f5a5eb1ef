"""Lays overlapping periods out in lanes, side by side, and folds away the periods that find no lane."""

from bisect import bisect_right, insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from heapq import heapreplace
from math import inf
from operator import attrgetter
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(slots=True)
class Span(Generic[T]):
    item: T
    top: float
    bottom: float
    rank: int = 0  # when lanes run short, the spans of lowest rank keep a lane


@dataclass(slots=True)
class Seat(Generic[T]):
    """Where a span goes. `left` and `right` are fractions of the width."""

    span: Span[T]
    left: float
    right: float
    beside_fold: bool  # if true, the width excludes the room that the folds take


@dataclass(slots=True)
class Fold(Generic[T]):
    top: float
    items: list[T] = field(default_factory=list)


_Taken = tuple[float, float]  # top and bottom


def arrange(
    spans: Sequence[Span[T]], max_lanes: int, lanes_beside_fold: int, fold_height: float
) -> tuple[list[Seat[T]], list[Fold[T]]]:
    """Gives every span a seat or a place in a fold, from the top down. Folds are `fold_height` apart."""
    seats: list[Seat[T]] = []
    folds: list[Fold[T]] = []
    for cluster in _clusters(spans):
        if _depth_exceeds(cluster, max_lanes):
            lanes, seated, left_over = _fill(sorted(cluster, key=attrgetter("rank")), lanes_beside_fold)
        else:
            lanes, seated, left_over = _fill(cluster, max_lanes)
        for span, lane in seated:
            end = lane + 1
            while end < len(lanes) and _is_free(lanes[end], span):
                end += 1
            seats.append(Seat(span, lane / len(lanes), end / len(lanes), bool(left_over)))
        for span in sorted(left_over, key=attrgetter("top")):
            if not folds or span.top >= folds[-1].top + fold_height:
                folds.append(Fold(span.top))
            folds[-1].items.append(span.item)
    seats.sort(key=attrgetter("span.top", "left"))
    return seats, folds


def _clusters(spans: Sequence[Span[T]]) -> Iterator[list[Span[T]]]:
    """Yields groups of spans that are chained together by overlaps."""
    cluster: list[Span[T]] = []
    bottom = -inf
    for span in sorted(spans, key=attrgetter("top")):
        if cluster and span.top >= bottom:
            yield cluster
            cluster = []
        cluster.append(span)
        bottom = max(bottom, span.bottom)
    if cluster:
        yield cluster


def _depth_exceeds(cluster: list[Span[T]], lanes: int) -> bool:
    bottoms = [-inf] * lanes
    return any(heapreplace(bottoms, span.bottom) > span.top for span in cluster)


def _fill(
    spans: list[Span[T]], max_lanes: int
) -> tuple[list[list[_Taken]], list[tuple[Span[T], int]], list[Span[T]]]:
    lanes: list[list[_Taken]] = []
    seated, left_over = [], []
    for span in spans:
        number = 0
        while number < len(lanes) and not _is_free(lanes[number], span):
            number += 1
        if number == max_lanes:
            left_over.append(span)
            continue
        if number == len(lanes):
            lanes.append([])
        insort(lanes[number], (span.top, span.bottom))
        seated.append((span, number))
    return lanes, seated, left_over


def _is_free(lane: list[_Taken], span: Span[T]) -> bool:
    if lane[-1][1] <= span.top:  # the usual case: spans come from the top down
        return True
    after = bisect_right(lane, (span.top, inf))
    return (after == 0 or lane[after - 1][1] <= span.top) and (
        after == len(lane) or span.bottom <= lane[after][0]
    )
