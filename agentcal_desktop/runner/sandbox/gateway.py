"""The one way out of a sandbox's network: an HTTP proxy for hosts, and relays for this computer's ports."""

import os
import select
import shutil
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from agentcal_desktop.domain.sandbox import Need, NeedKind
from agentcal_desktop.runner.sandbox import own_programs, proxy
from agentcal_desktop.runner.sandbox.policy import Access, Policy

_INNER_PROXY_PORT = 61_080  # in a private network, and above the ports that Linux hands out
_MOST_DESCRIPTORS = 250
_MOST_NOTED = 50
_OWN = "localhost,127.0.0.1,::1,0.0.0.0"
_PROXY_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY")

# Takes a need, and a function that tells whether the client still waits. Blocks until the person has decided.
Ask = Callable[[Need, Callable[[], bool]], bool]


class Gateway:
    """The proxy and port relays of one sandbox. Serves on threads of its own until it is closed."""

    def __init__(self, policy: Policy, environment: Mapping[str, str], ask: Ask | None = None) -> None:
        self.policy = policy
        self.blocked: list[Need] = []
        self.contacted: list[str] = []  # unlisted hosts that were reached while `Policy.learns`
        self.was_entered = False
        self._environment, self._ask = environment, ask
        self._granted: set[Need] = set()
        # Not in TMPDIR, which may be too long a path for a socket.
        self.folder = Path(tempfile.mkdtemp(prefix="agentcal-", dir="/tmp")).resolve()
        self._closed, self._closing = socket.socketpair()
        if sys.platform == "linux":
            self.proxy_port, door = _INNER_PROXY_PORT, socket.socket(socket.AF_UNIX)
            door.bind(str(self.folder / "gateway"))
            door.listen(128)
            in_background(self._accept, [door], self._admit)
        else:
            door = socket.create_server(("127.0.0.1", 0), backlog=128)
            self.proxy_port, self.was_entered = door.getsockname()[1], True
            in_background(self._accept, [door], self._serve)

    def close(self) -> None:
        self._closing.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def __del__(self) -> None:
        self._closed.close()

    def open_to(self, policy: Policy) -> Policy:
        """Gives the policy with read access to the files that `entry_argv` needs."""
        socket_file = [self.folder / "gateway"] if sys.platform == "linux" else []
        return own_programs.shown_in(policy).allowing(Access.READ, self.folder, *socket_file)

    @property
    def entry_argv(self) -> list[str]:
        """The command that joins a private network to this gateway.

        The confined command's shell runs it first.
        """
        ports = {self.proxy_port, *self.policy.ports} - set(self.policy.closed_ports)
        return [
            *own_programs.argv("entry"),
            str(self.folder / "gateway"),
            str(Path("/proc/self/ns/net").stat().st_ino),
            *map(str, sorted(ports)),
        ]

    @property
    def variables(self) -> dict[str, str]:
        chosen = dict.fromkeys(_PROXY_VARIABLES, f"http://127.0.0.1:{self.proxy_port}") | {"NO_PROXY": _OWN}
        lower = {name.lower(): value for name, value in chosen.items() if not name.startswith("YARN")}
        return chosen | lower | {"NODE_USE_ENV_PROXY": "1"}

    def _accept(self, listeners: list[socket.socket], serve: Callable[..., None], *ends: int) -> None:
        """Accepts connections until the gateway closes, or one of the descriptors in `ends` becomes readable."""
        waiting, by_number = select.poll(), {listener.fileno(): listener for listener in listeners}
        with ExitStack() as stack:
            for listener in listeners:
                stack.enter_context(listener).setblocking(False)
            for number in (*by_number, *ends, self._closed.fileno()):
                waiting.register(number, select.POLLIN)
            while True:
                for number, events in waiting.poll():
                    if number not in by_number or events != select.POLLIN:
                        return
                    with suppress(BlockingIOError, ConnectionError):
                        (connection := by_number[number].accept()[0]).setblocking(True)
                        in_background(serve, connection)

    def _admit(self, connection: socket.socket) -> None:
        with connection:
            descriptors = socket.recv_fds(connection, 1, _MOST_DESCRIPTORS)[1]
            self.was_entered = True
            connection.sendall(b".")
        if descriptors:
            command, *listeners = descriptors
            try:
                self._accept([socket.socket(fileno=number) for number in listeners], self._serve, command)
            finally:
                os.close(command)

    def _serve(self, client: socket.socket) -> None:
        with client:
            if (port := client.getsockname()[1]) == self.proxy_port:
                proxy.serve(client, self._environment, self._may_reach)
            elif port in self.policy.ports and port not in self.policy.closed_ports:
                proxy.relay(client, socket.create_connection(("localhost", port)))

    def _may_reach(self, place: proxy.Destination, is_waiting: Callable[[], bool]) -> bool:
        """Whether a connection is allowed, which may mean asking the person.

        An allowed host covers all of its ports, except on this computer, where each port is another service.
        """
        policy, exact = self.policy, f"{place.host}:{place.port}"
        # An unlisted name is not looked up: a DNS query is itself a message to the outside.
        may_look_up = policy.learns or place.is_address or policy.lists(place.host, place.port)
        if not (may_look_up or self._is_granted(Need(NeedKind.HOST, place.host), is_waiting)):
            return False
        if place.is_local:
            if place.port in policy.closed_ports:
                return False
            is_listed = place.port in policy.ports or exact in policy.hosts
            need = Need(NeedKind.HOST, exact)
        else:
            is_listed, need = policy.lists(place.host, place.port), Need(NeedKind.HOST, place.host)
        if policy.learns and not (is_listed or place.is_link_local):
            if need.value not in self.contacted and len(self.contacted) < _MOST_NOTED:
                self.contacted.append(need.value)
            return True
        return is_listed or self._is_granted(need, is_waiting)

    def _is_granted(self, need: Need, is_waiting: Callable[[], bool]) -> bool:
        may_ask = need not in self.policy.declined
        if need in self._granted or (may_ask and self._ask and self._ask(need, is_waiting)):
            self._granted.add(need)
            return True
        if need not in self.blocked and len(self.blocked) < _MOST_NOTED:
            self.blocked.append(need)
        return False


def in_background(work: Callable[..., None], *arguments: object) -> None:
    def quietly() -> None:
        with suppress(OSError):  # either end may hang up at any time
            work(*arguments)

    threading.Thread(target=quietly, name="sandbox gateway", daemon=True).start()
