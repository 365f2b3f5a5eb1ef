import pytest

from agentcal_desktop.runner.watchdog import Watchdog


def watch(watchdog, start, end, waits_for_person=False):
    verdicts = (watchdog.look(second, waits_for_person) for second in range(start + 1, end + 1))
    return next((verdict[0] for verdict in verdicts if verdict), None)


def test_a_running_tool_is_work_but_not_silence():
    watchdog = Watchdog(100, 10, now=0)
    watchdog.running_tools.add("call")
    assert watch(watchdog, 0, 100) is None
    assert watch(watchdog, 100, 101) == "timed_out"


@pytest.mark.parametrize("pause", ["offline", "person", "sleep"])
def test_a_pause_counts_toward_neither_limit(pause):
    watchdog = Watchdog(100, 10, now=0)
    assert watch(watchdog, 0, 5) is None
    watchdog.offline = pause == "offline"
    assert watch(watchdog, 999 if pause == "sleep" else 5, 1000, pause == "person") is None
    watchdog.offline = False
    assert watch(watchdog, 1000, 1005) is None
    assert watch(watchdog, 1005, 1006) == "stalled"
