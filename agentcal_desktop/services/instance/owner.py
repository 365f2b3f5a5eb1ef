"""Which process holds a home. The record outlives a crash, so only the lock proves that the owner is alive."""

import json
from contextlib import suppress
from typing import Literal, NamedTuple

from agentcal_desktop.home import Home

# A successor is the headless engine that takes over from a crashed window.
Kind = Literal["window", "headless", "successor"]


class Owner(NamedTuple):
    kind: Kind = "window"
    pid: int | None = None


def read_owner(home: Home) -> Owner:
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = json.loads(home.owner_file.read_bytes())
        return Owner(record["kind"], record["pid"])
    return Owner()
