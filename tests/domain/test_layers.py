from graphlib import CycleError
from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcal_desktop.domain.layers import layered
from tests.support.graphs import acyclic_graphs


@given(acyclic_graphs(), st.integers(1, 6))
def test_edges_point_right_a_column_at_a_time_and_nothing_overlaps(graph, columns):
    nodes, edges = graph
    layout = layered(nodes, edges, columns)
    assert set(layout.places) == set(nodes)
    assert set(layout.bends) == set(edges)
    for (parent, child), bends in layout.bends.items():
        stops = [layout.places[parent], *bends, layout.places[child]]
        assert all(far.column == near.column + 1 for near, far in pairwise(stops))
    spots = [*layout.places.values(), *(bend for bends in layout.bends.values() for bend in bends)]
    assert all(spot.column >= 0 and spot.row >= 0 for spot in spots)
    assert all(a.column != b.column or abs(a.row - b.row) > 0.999 for a, b in combinations(spots, 2))


def test_crossed_edges_are_uncrossed():
    places = layered("abxyz", [("a", "y"), ("b", "x"), ("x", "z"), ("y", "z")], 4).places
    assert (places["a"].row, places["b"].row) == (places["y"].row, places["x"].row)
    assert places["z"].row == (places["x"].row + places["y"].row) / 2


def test_unlinked_nodes_fill_rows_below_the_rest():
    places = layered("pqrab", [("a", "b"), ("unknown", "p")], 2).places
    assert [places[node] for node in "abpqr"] == [(0, 0), (1, 0), (0, 1.5), (1, 1.5), (0, 2.5)]


def test_a_huge_tangle_gets_a_bounded_number_of_bends():
    names = [str(number) for number in range(1000)]
    layout = layered(names, [*pairwise(names), *((name, names[-1]) for name in names[:-1])], 4)
    assert len(layout.bends) == 1997
    assert sum(map(len, layout.bends.values())) <= 2000


def test_a_cycle_is_refused():
    with pytest.raises(CycleError):
        layered("ab", [("a", "b"), ("b", "a")], 4)
