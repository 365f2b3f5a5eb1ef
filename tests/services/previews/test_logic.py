import json

from hypothesis import given
from hypothesis import strategies as st

from agentcal_desktop.domain.previews import MOST_LINES
from agentcal_desktop.runner.drivers.serve_addresses import SECONDS_FOR_OWN_PORT, Addresses
from agentcal_desktop.services.features.previews.output import LARGEST_LOG, Output

PORTS = st.sets(st.integers(3000, 3005))


@given(st.lists(PORTS, max_size=6), PORTS, PORTS)
def test_the_address_is_a_listening_port_that_there_is_reason_to_open(looks, announced, web):
    addresses = Addresses(3000, web.__contains__)
    addresses.hear(f"On http://0.0.0.0:{port}." for port in announced)
    for second, listening in enumerate(looks):
        ranked = addresses.ranked(listening, second)
        assert not ranked or (sorted(ranked) == sorted(listening) and ranked[0] in {3000} | announced | web)
        assert 3000 not in listening or ranked[0] == 3000
        assert ranked or not listening & announced


def test_a_port_that_nothing_announced_waits_for_the_apps_own():
    addresses = Addresses(3000, lambda port: port == 8000)
    assert addresses.ranked({5432, 8000}, 0) == []
    assert addresses.ranked({5432, 8000}, SECONDS_FOR_OWN_PORT) == [8000, 5432]


def test_a_flood_of_output_is_bounded_in_memory_and_on_disk(tmp_path):
    log, output = tmp_path / "events.jsonl", Output()
    line = json.dumps({"kind": "output", "text": "flood"}) + "\n"
    log.write_text(line * (LARGEST_LOG // len(line) + 1))
    output.follow(log)
    flood = output.after(0)
    assert flood.lines == ["flood"] * MOST_LINES and log.stat().st_size == 0

    last = line.replace("flood", "last")
    for part, expected in ((last[:9], []), (last[9:], ["last"])):
        with log.open("a") as file:
            file.write(part)
        output.follow(log)
        assert output.after(flood.next).lines == expected
