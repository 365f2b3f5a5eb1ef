from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from hypothesis import given
from hypothesis import strategies as st

from agentcal_desktop.domain.sources_hours import Limit, first_room, openings

BERLIN = ZoneInfo("Europe/Berlin")
HOUR = timedelta(hours=1)


def local(day, hour):
    return datetime(2027, 3, day, hour, tzinfo=BERLIN).astimezone(UTC)


def test_the_night_that_has_begun_is_used_if_the_task_fits():
    assert first_room("22:00-7:00", BERLIN, local(10, 3), HOUR, []) == local(10, 3)
    assert first_room("22:00-7:00", BERLIN, local(10, 3), 5 * HOUR, []) == local(10, 22)
    assert first_room("22:00-7:00", BERLIN, local(10, 3), 30 * HOUR, []) == local(10, 22)


def test_a_night_is_shorter_when_the_clocks_go_forward():
    opens, closes = next(openings("22:00-07:00", local(27, 12), BERLIN))
    assert (opens, closes - opens) == (local(27, 22), 8 * HOUR)


@given(st.integers(0, 23), st.integers(0, 23), st.integers(1, 3), st.lists(st.integers(1, 700), max_size=12))
def test_placed_tasks_start_in_the_hours_and_keep_to_the_limit(opens, closes, slots, lengths):
    hours, now, taken = f"{opens}:00-{closes}:00", local(25, 13), []
    for minutes in lengths:
        length = timedelta(minutes=minutes)
        start = first_room(hours, BERLIN, now, length, [Limit(slots, taken)])
        first, last = next(openings(hours, start, BERLIN))
        assert max(first, now) <= start and (start + length <= last or start == first)
        taken.append((start, start + length))
    assert all(sum(first <= start < last for first, last in taken) <= slots for start, _ in taken)
