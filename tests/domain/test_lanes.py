from itertools import combinations, pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from agentcal_desktop.domain.lanes import Span, arrange

FOLD_HEIGHT = 16
periods = st.lists(
    st.tuples(st.integers(0, 300), st.integers(FOLD_HEIGHT, 120), st.integers(0, 2)), max_size=30
)


def places(*spans, max_lanes=4):
    seats, _ = arrange([Span(*span) for span in spans], max_lanes, max(1, max_lanes - 1), FOLD_HEIGHT)
    return {seat.span.item: (seat.left, seat.right) for seat in seats}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(periods, st.integers(1, 5))
def test_blocks_never_overlap_and_none_is_lost(periods, max_lanes):
    spans = [Span(n, top, top + height, rank) for n, (top, height, rank) in enumerate(periods)]

    seats, folds = arrange(spans, max_lanes, max(1, max_lanes - 1), FOLD_HEIGHT)

    shown = [seat.span.item for seat in seats] + [item for fold in folds for item in fold.items]
    assert sorted(shown) == list(range(len(spans)))
    for a, b in combinations(seats, 2):
        if a.span.top < b.span.bottom and b.span.top < a.span.bottom:
            assert a.beside_fold == b.beside_fold
            assert a.right <= b.left or b.right <= a.left
    for seat in seats:
        assert seat.right - seat.left >= 1 / max_lanes - 1e-9
        if any(fold.top < seat.span.bottom and seat.span.top < fold.top + FOLD_HEIGHT for fold in folds):
            assert seat.beside_fold
    assert all(below.top - above.top >= FOLD_HEIGHT for above, below in pairwise(folds))


def test_blocks_that_only_touch_keep_the_whole_width():
    assert places(("a", 0, 20), ("b", 20, 40)) == {"a": (0, 1), "b": (0, 1)}


def test_a_block_widens_into_free_lanes():
    seated = places(("long", 0, 100), ("a", 0, 20), ("b", 0, 20), ("later", 50, 70))
    assert seated["later"] == (1 / 3, 1)


def test_the_lowest_rank_is_never_the_one_folded():
    assert list(places(("done", 0, 50, 1), ("running", 10, 50, 0), max_lanes=1)) == ["running"]
