"""The wall clock jumps under a real engine and its runners, by libfaketime."""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.support.agents import SCRIPTED, script
from tests.support.served import Served
from tests.support.waiting import wait

_LIBRARY = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
# Under libfaketime 0.9.10, Python's own sleep fails with EINVAL.
_OTHER_SLEEP = "import select, time; time.sleep = lambda seconds: select.select([], [], [], seconds)"


@pytest.fixture
def set_clock(tmp_path, monkeypatch):
    """Gives the function that sets, in days from now, the clock of every process that is started."""
    if _LIBRARY is None:
        missing = "libfaketime is not installed: apt-get install faketime."
        (pytest.fail if os.environ.get("AGENTCAL_REQUIRE_TOOLS") == "1" else pytest.skip)(missing)
    (tmp_path / "sitecustomize.py").write_text(_OTHER_SLEEP)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("LD_PRELOAD", str(_LIBRARY))
    monkeypatch.setenv("FAKETIME_TIMESTAMP_FILE", str(tmp_path / "clock"))
    for name in ("FAKETIME_NO_CACHE", "FAKETIME_DONT_FAKE_MONOTONIC", "NO_FAKE_STAT"):
        monkeypatch.setenv(name, "1")

    def set_clock(days):
        (tmp_path / "next").write_text(f"{days:+}d")
        (tmp_path / "next").replace(tmp_path / "clock")

    set_clock(0)
    return set_clock


@pytest.fixture
def served(set_clock, home):
    served = Served(home).start()
    config = {"retry_backoff_seconds": 2, "min_free_memory_mb": 0, "agent_memory_mb": 0}
    served.call("PUT", "/system/config", config)
    served.call("POST", "/agents", {"name": "A", "type": "command", "command": SCRIPTED})
    yield served
    served.stop()


def add(served, code="", **fields):
    fields |= {"title": "T", "description": script(code), "project_id": None}
    return "/tasks/" + served.call("POST", "/tasks", fields)["id"]


def completes(served, task):
    wait(lambda: served.call("GET", task)["status"] == "completed")


def days_ahead(moment):
    return (datetime.fromisoformat(moment) - datetime.now(UTC)) / timedelta(days=1)


def test_a_jump_each_way_is_told_and_strands_nothing(served, set_clock, home, tmp_path):
    hourly = {"name": "Hourly", "interval_seconds": 3600, "description": script(""), "project_id": None}
    schedule = "/schedules/" + served.call("POST", "/schedules", hourly)["id"]
    long = add(served, f"{_OTHER_SLEEP}; print('up'); wait_for('{tmp_path}/go')")
    tomorrow = add(served, scheduled_at=(datetime.now(UTC) + timedelta(days=1)).isoformat())
    wait(lambda: served.call("GET", f"{long}/logs"))

    set_clock(10)
    completes(served, add(served))  # any change has the engine look at the clock
    assert "clock has jumped forward by 10 days" in home.log_file.read_text()
    completes(served, tomorrow)
    assert [one["skipped"] for one in served.call("GET", f"{schedule}/firings")].count(False) == 1

    once = f"os.path.exists('{tmp_path}/died') or (write('{tmp_path}/died'), os.kill(os.getppid(), 9))"
    retried = add(served, once)
    wait(lambda: served.call("GET", retried)["retry_count"])
    set_clock(0)
    (tmp_path / "go").touch()
    completes(served, long)
    completes(served, retried)
    assert "clock has jumped back by 10 days" in home.log_file.read_text()
    assert days_ahead(served.call("GET", schedule)["next_run_at"]) < 0.1
    assert [run["outcome"] for run in served.call("GET", f"{long}/runs")] == ["succeeded"]
    assert served.call("GET", retried)["actual_duration_min"] >= 0

    served.stop()
    set_clock(-3)
    served.start()
    wait(lambda: days_ahead(served.call("GET", schedule)["next_run_at"]) < -2.9)
    assert "clock has jumped back by 3 days" in home.log_file.read_text()
