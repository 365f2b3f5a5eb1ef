"""The record of a window's crash, which is kept until the next window has told the user."""

import json
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from agentcal_desktop.home import Home
from agentcal_desktop.runner.files import write_atomic


class Crash(NamedTuple):
    at: datetime
    taken_over: bool = False  # whether a headless engine got the queue going again


def record_crash(home: Home, crash: Crash) -> None:
    record = {"at": crash.at.isoformat(), "taken_over": crash.taken_over}
    write_atomic(home.unreported_crash_file, json.dumps(record), durable=False)


def last_crash(home: Home) -> Crash | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = json.loads(home.unreported_crash_file.read_bytes())
        return Crash(datetime.fromisoformat(record["at"]), bool(record["taken_over"]))
    return None


def forget_crash(home: Home) -> None:
    home.unreported_crash_file.unlink(missing_ok=True)
