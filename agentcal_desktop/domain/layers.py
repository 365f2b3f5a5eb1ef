"""Lays a dependency graph out in columns, so that every edge points right."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

Edge = tuple[str, str]  # a parent, and the child that waits for it
_Stop = str | tuple[Edge, int]  # a node, or an edge on its way through a column

_SWEEPS = 2
_MOST_BENDS = 2000  # per group; further edges are drawn straight, as the group is unreadable anyway


class Place(NamedTuple):
    column: int
    row: float


@dataclass(frozen=True, slots=True)
class Layout:
    """Where nodes and edges go. Places and bends in one column are at least a row apart."""

    places: dict[str, Place]
    bends: dict[Edge, list[Place]]  # where an edge crosses the columns between its ends


def layered(nodes: Sequence[str], edges: Iterable[Edge], columns: int) -> Layout:
    """Linked groups come first, side by side as far as `columns` allows, then the nodes with no edge.

    Edges to unknown nodes are left out. A cycle raises `graphlib.CycleError`.
    """
    parents: dict[str, list[str]] = {node: [] for node in nodes}
    for parent, child in dict.fromkeys(edges):
        if parent in parents and child in parents:
            parents[child].append(parent)
    groups = list(_groups(parents))
    linked = [_lay_out({node: parents[node] for node in group}) for group in groups if len(group) > 1]
    whole = Layout({}, {})
    left, top, bottom = 0, 0.0, 0.0
    for part in linked:
        spots = [*part.places.values(), *(bend for bends in part.bends.values() for bend in bends)]
        width = max(spot.column for spot in spots) + 1
        if left and left + width > columns:
            left, top = 0, bottom
        whole.places.update((node, _moved(place, left, top)) for node, place in part.places.items())
        for edge, bends in part.bends.items():
            whole.bends[edge] = [_moved(bend, left, top) for bend in bends]
        left, bottom = left + width, max(bottom, top + max(spot.row for spot in spots) + 1.5)
    for number, node in enumerate(group[0] for group in groups if len(group) == 1):
        whole.places[node] = Place(number % columns, bottom + number // columns)
    return whole


def _moved(place: Place, left: int, top: float) -> Place:
    return Place(place.column + left, place.row + top)


def _groups(parents: dict[str, list[str]]) -> Iterator[list[str]]:
    """Yields the connected components, each with its nodes in the order given."""
    neighbours = {node: list(own) for node, own in parents.items()}
    for child, own in parents.items():
        for parent in own:
            neighbours[parent].append(child)
    rank = {node: number for number, node in enumerate(parents)}
    seen: set[str] = set()
    for first in parents:
        if first in seen:
            continue
        seen.add(first)
        group = [first]
        for node in group:
            fresh = set(neighbours[node]) - seen
            seen |= fresh
            group.extend(fresh)
        yield sorted(group, key=rank.__getitem__)


def _columns(parents: dict[str, list[str]]) -> dict[str, int]:
    """Gives each node's column: after its last parent or, with no parent, just before its first child."""
    column: dict[str, int] = {}
    first_child: dict[str, int] = {}
    for node in TopologicalSorter(parents).static_order():
        column[node] = max((column[parent] + 1 for parent in parents[node]), default=0)
        for parent in parents[node]:
            first_child[parent] = min(column[node], first_child.get(parent, column[node]))
    return {node: column[node] if parents[node] else first_child[node] - 1 for node in parents}


def _lay_out(parents: dict[str, list[str]]) -> Layout:
    column = _columns(parents)
    layers: list[list[_Stop]] = [[] for _ in range(max(column.values()) + 1)]
    before: dict[_Stop, list[_Stop]] = defaultdict(list)
    after: dict[_Stop, list[_Stop]] = defaultdict(list)
    crossed: dict[Edge, range] = {}
    spare = _MOST_BENDS
    for child, own in parents.items():
        layers[column[child]].append(child)
        for parent in own:
            edge, between = (parent, child), range(column[parent] + 1, column[child])
            crossed[edge] = between = between if len(between) <= spare else range(0)
            spare -= len(between)
            for number in between:
                layers[number].append((edge, number))
            stops: list[_Stop] = [parent, *((edge, number) for number in between), child]
            for near, far in pairwise(stops):
                before[far].append(near)
                after[near].append(far)
    rows = {stop: float(row) for layer in layers for row, stop in enumerate(layer)}
    for _ in range(_SWEEPS):
        for layer in reversed(layers[:-1]):
            _align(layer, after, rows)
        for layer in layers[1:]:
            _align(layer, before, rows)
    top = min(rows.values())
    return Layout(
        {node: Place(column[node], rows[node] - top) for node in parents},
        {edge: [Place(n, rows[edge, n] - top) for n in between] for edge, between in crossed.items()},
    )


def _align(layer: list[_Stop], neighbours: dict[_Stop, list[_Stop]], rows: dict[_Stop, float]) -> None:
    """Moves each stop as near to the mean row of its neighbours as there is room, which uncrosses edges."""
    wish = {
        stop: sum(rows[other] for other in near) / len(near) if (near := neighbours[stop]) else rows[stop]
        for stop in layer
    }
    layer.sort(key=wish.__getitem__)
    # Stops that would overlap are pooled into a stack, centred on their preferred rows.
    stacks: list[tuple[float, int]] = []  # each stack's first row and size
    for stop in layer:
        top, size = wish[stop], 1
        while stacks and stacks[-1][0] + stacks[-1][1] > top:
            above, count = stacks.pop()
            top, size = (above * count + (top - count) * size) / (count + size), count + size
        stacks.append((top, size))
    rows.update(zip(layer, (top + offset for top, size in stacks for offset in range(size)), strict=True))
