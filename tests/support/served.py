import json
import os
import subprocess
import sys
from contextlib import suppress

import psutil

from agentcal_desktop.services.instance import standby
from agentcal_desktop.services.instance.client import Client
from agentcal_desktop.services.instance.crashes import forget_crash
from tests.support.waiting import wait

AGENTCAL = [sys.executable, "-m", "agentcal_desktop"]


def end_successor(home):
    """Ends the standby of a window on this home, or the headless engine that the standby has become."""
    for process in psutil.process_iter(["cmdline"]):
        argv = process.info["cmdline"] or []
        if str(home.root) in argv and ({"--after-crash", standby.__name__} & set(argv)):
            with suppress(psutil.NoSuchProcess):
                process.kill()
    # A standby shows no command line in the middle of its exec. With no crash on record, it exits by itself.
    forget_crash(home)


class Served:
    """`agentcal serve` in a process of its own, which a test may kill and start again."""

    def __init__(self, home):
        self.home, self.process = home, None
        self.call = Client(home).call

    def start(self, *options, source=None):
        """`source` is a folder with another version of the code."""
        self.process = subprocess.Popen(
            [*AGENTCAL, "--home", str(self.home.root), *options, "serve", "--port", "0"],
            cwd=source,
            env=os.environ | {"PYTHONPATH": str(source)} if source else None,
        )
        wait(self._is_up, 60)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def _is_up(self):
        assert self.process.poll() is None, "the engine exited"
        try:
            return json.loads(self.home.api_file.read_text())["pid"] == self.process.pid
        except FileNotFoundError:
            return False
