"""An app that the person tries. It runs until it is stopped or the engine is gone, and its ports are reachable."""

import sys
import threading
import time
from contextlib import suppress

import psutil

from agentcal_desktop.domain.sandbox import NeedKind
from agentcal_desktop.domain.states import Outcome
from agentcal_desktop.domain.text import Text
from agentcal_desktop.runner.drivers.command import CommandDriver
from agentcal_desktop.runner.drivers.serve_addresses import Addresses
from agentcal_desktop.runner.processes import still_there
from agentcal_desktop.runner.protocol import Serving
from agentcal_desktop.runner.run import Run
from agentcal_desktop.runner.sandbox.confinement import Confinement
from agentcal_desktop.runner.sandbox.inbound import PrivateNetwork, SharedNetwork
from agentcal_desktop.runner.text import LONGEST_LINE, plain

_LOOK_EVERY, _LOOK_EVERY_ONCE_SERVING = 0.1, 0.5
# These end by themselves after their children. Ending one first would end the sandbox with all that is in it.
_WRAPPERS = {"bwrap", "sh", "bash", "dash", "zsh"}


class ServeDriver(CommandDriver):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._network = SharedNetwork()
        self._addresses = Addresses(run.spec.ports[0], self._speaks_http)
        self._printed = ""
        self._has_ended = threading.Event()

    def start(self) -> None:
        run, policy, argv = self._run, self._run.spec.policy, self._run.spec.argv
        if policy and sys.platform == "linux":
            self._network = PrivateNetwork(run.spec.ports, run.resources)
            policy, argv = self._network.around(policy, argv)
        self._confinement = run.resources.enter_context(
            Confinement(policy, argv, run.spec.cwd, run.environment)
        )
        run.resources.callback(self._has_ended.set)
        # Its input stays open, as some development servers end when that closes.
        run.spawn(argv, self._log, self._exited, None, 4 * LONGEST_LINE, self._confinement)
        threading.Thread(target=self._watch, name="ports", daemon=True).start()

    def interrupt(self) -> bool:
        """Gives the app a moment to shut down by itself."""
        is_asked = False
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if process.name() not in _WRAPPERS:
                    process.terminate()
                    is_asked = True
        return is_asked

    def _log(self, lines: list[str]) -> None:
        super()._log(lines)
        self._addresses.hear(plain(line) for line in lines if "://" in line)
        self._printed = "\n".join(self._tail)

    def _watch(self) -> None:
        written = Serving()
        while not self._has_ended.wait(_LOOK_EVERY_ONCE_SERVING if written.addresses else _LOOK_EVERY):
            if not still_there(self._run.spec.ends_with):
                return self._run.force(Outcome.KILLED, Text("Stopped on request."))
            with suppress(OSError):
                if (serving := self._look()) != written:
                    self._run.folder.write_serving(serving)
                    written = serving
        return None

    def _look(self) -> Serving:
        gateway, network = self._confinement.gateway, self._network
        gateways = {gateway.proxy_port, *gateway.policy.ports} if gateway else set()
        ports = self._addresses.ranked(network.listening() - gateways, time.monotonic())
        own = [str(port) for port in self._run.spec.ports]
        return Serving(
            addresses=[
                self._addresses.url(port, outer) for port in ports if (outer := network.outer_port(port))
            ],
            needs=[
                need
                for need in self._confinement.needs(self._printed)
                if not (need.kind is NeedKind.PORT and need.value in own)
            ],
        )

    def _speaks_http(self, port: int) -> bool:
        with suppress(OSError), self._network.connect(port) as connection:
            connection.settimeout(2)
            connection.sendall(b"HEAD / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
            return connection.recv(1 << 12).startswith(b"HTTP/")
        return False
