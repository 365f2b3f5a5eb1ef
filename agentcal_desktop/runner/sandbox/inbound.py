"""The ways to a command's servers: directly, or from this computer's loopback into a private network."""

import shlex
import socket
import struct
import tempfile
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from agentcal_desktop.runner.host import listening_ports
from agentcal_desktop.runner.sandbox import own_programs, proxy
from agentcal_desktop.runner.sandbox.gateway import in_background
from agentcal_desktop.runner.sandbox.policy import Access, Policy

_LOOPBACK = ((socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1"))
_SECONDS_TO_CONNECT = 5


class SharedNetwork:
    """For a command that has this computer's own network: on macOS, or unconfined."""

    def listening(self) -> set[int]:
        ports: set[int] = set()
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                sockets = process.net_connections("tcp")
                ports |= {one.laddr.port for one in sockets if one.status == psutil.CONN_LISTEN}
        return ports

    def outer_port(self, port: int) -> int | None:
        """Gives the port of this computer at which the command's port is reached."""
        return port

    def connect(self, port: int) -> socket.socket:
        for family, address in _LOOPBACK:
            with suppress(OSError), ExitStack() as stack:
                connection = stack.enter_context(self._socket(family))
                connection.settimeout(_SECONDS_TO_CONNECT)
                connection.connect((address, port))
                connection.settimeout(None)
                stack.pop_all()
                return connection
        raise ConnectionRefusedError(port)

    def _socket(self, family: socket.AddressFamily) -> socket.socket:
        return socket.socket(family)


class PrivateNetwork(SharedNetwork):
    """For a command under bubblewrap. Its ports are forwarded from `block` and no others.

    Were the command to choose the outer port, it could pose as a service of this computer that is down.
    """

    def __init__(self, block: Sequence[int], resources: ExitStack) -> None:
        self._block, self._resources = block, resources
        self._forwarded: dict[int, int | None] = {}
        self._folder = Path(
            resources.enter_context(tempfile.TemporaryDirectory(prefix="agentcal-", dir="/tmp"))
        )
        self._entrance = resources.enter_context(socket.socket(socket.AF_UNIX))
        self._entrance.bind(str(self._folder / "door"))
        self._entrance.listen(1)
        self._door: socket.socket | None = None
        self._inner_pid = 0
        self._asking = threading.Lock()
        in_background(self._admit)

    def around(self, policy: Policy, argv: Sequence[str]) -> tuple[Policy, list[str]]:
        """Gives the policy and the command that leave a door into the network, and then run `argv`."""
        door = shlex.join([*own_programs.argv("door"), str(self._folder / "door")])
        policy = policy.allowing(Access.READ, self._folder, self._folder / "door")
        return policy, ["/bin/sh", "-c", f'{door} && exec "$@"', "sh", *argv]

    def listening(self) -> set[int]:
        with suppress(OSError):
            return listening_ports(self._inner_pid) if self._inner_pid else set()
        return set()

    def outer_port(self, port: int) -> int | None:
        if port not in self._forwarded:
            own = [port] if port in self._block else []
            free = [one for one in (*own, *self._block[1:]) if one not in self._forwarded.values()]
            self._forwarded[port] = next((one for one in free if self._forward(one, port)), None)
        return self._forwarded[port]

    def _admit(self) -> None:
        self._door = door = self._resources.enter_context(self._entrance.accept()[0])
        door.settimeout(_SECONDS_TO_CONNECT)
        self._inner_pid = struct.unpack("3i", door.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]

    def _socket(self, family: socket.AddressFamily) -> socket.socket:
        if self._door:
            with self._asking:
                self._door.sendall(bytes([family]))
                if descriptors := socket.recv_fds(self._door, 1, 1)[1]:
                    return socket.socket(fileno=descriptors[0])
        raise ConnectionRefusedError

    def _forward(self, outer: int, inner: int) -> bool:
        for family, address in _LOOPBACK:
            try:
                listener = socket.create_server((address, outer), family=family, backlog=128)
            except OSError:
                return family is socket.AF_INET6  # IPv4 alone will do
            in_background(self._accept, self._resources.enter_context(listener), inner)
        return True

    def _accept(self, listener: socket.socket, inner: int) -> None:
        while True:
            with suppress(ConnectionError):
                in_background(self._relay, listener.accept()[0], inner)

    def _relay(self, client: socket.socket, inner: int) -> None:
        with client:
            proxy.relay(client, self.connect(inner))
