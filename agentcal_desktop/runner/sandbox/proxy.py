"""One connection to the gateway's HTTP proxy. TLS passes through it unread."""

import re
import select
import socket
import threading
from base64 import b64encode
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import SplitResult, unquote, urlsplit

from agentcal_desktop.runner.sandbox import package_managers

_LONGEST_HEAD = 1 << 16
_SECONDS_TO_CONNECT = 30
_REQUEST = re.compile(
    r"(?:CONNECT |(?P<method>[A-Z]+) http://(?:[^/@ ]*@)?)"
    r"(?P<host>[\w.-]{1,253}|\[[0-9a-f:.]+\])(?::(?P<port>\d{1,5}))?(?P<path>/\S*)? (?P<version>HTTP/1\.[01])",
    re.ASCII | re.IGNORECASE,
)
_HOP_BY_HOP = ("connection:", "proxy-", "keep-alive:")


@dataclass
class Destination:
    host: str
    port: int

    @cached_property
    def addresses(self) -> list[IPv4Address | IPv6Address]:
        """The host's addresses, looked up once so that the connection goes to an address that was judged."""
        with suppress(OSError, UnicodeError):
            found = socket.getaddrinfo(self.host.strip("[]"), self.port, type=socket.SOCK_STREAM)
            addresses = [ip_address(one[4][0]) for one in found]
            return [getattr(address, "ipv4_mapped", None) or address for address in addresses]
        return []

    @property
    def is_address(self) -> bool:
        with suppress(ValueError):
            return self.host == "localhost" or bool(ip_address(self.host.strip("[]")))
        return False

    @property
    def is_link_local(self) -> bool:
        """Whether the host has a link-local address, at which clouds hand out their credentials."""
        return any(address.is_link_local for address in self.addresses)

    @property
    def is_local(self) -> bool:
        return self.is_link_local or any(map(_is_this_computer, self.addresses))


def serve(
    client: socket.socket,
    environment: Mapping[str, str],
    may_reach: Callable[[Destination, Callable[[], bool]], bool],
) -> None:
    head, rest = _read_head(client)
    first, *headers = head.decode("latin-1").split("\r\n")
    if not (request := _REQUEST.fullmatch(first)) or int(request["port"] or 80) > 65_535:
        return _refuse(client, "400 Bad Request", "AgentCal's sandbox takes HTTP and HTTPS requests only.")
    place = Destination(request["host"].lower().removesuffix("."), int(request["port"] or 80))
    if not may_reach(place, lambda: not _has_hung_up(client)):
        words = f"AgentCal's sandbox does not allow {place.host}. The person can allow it for the project."
        return _refuse(client, "403 Blocked by AgentCal's sandbox", words)
    upstream = None if place.is_local else _upstream(place, environment, is_tunnel=not request["method"])
    try:
        server = _connect(Destination(upstream.hostname or "", upstream.port or 80) if upstream else place)
    except (OSError, ValueError) as error:
        return _refuse(client, "502 Bad Gateway", f"{place.host} could not be reached: {error}")
    headers = [line for line in headers if not line.lower().startswith(_HOP_BY_HOP)]
    if upstream and upstream.username:
        login = f"{unquote(upstream.username)}:{unquote(upstream.password or '')}"
        headers.append(f"Proxy-Authorization: Basic {b64encode(login.encode()).decode()}")
    if request["method"]:  # one request a connection, as the next may be for another host
        first = first if upstream else f"{request['method']} {request['path'] or '/'} {request['version']}"
        headers.append("Connection: close")
    with server:
        if request["method"] or upstream:
            rest = "\r\n".join([first, *headers, "", ""]).encode("latin-1") + rest
        else:
            client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
        server.sendall(rest)
        return relay(client, server)


def relay(client: socket.socket, server: socket.socket) -> None:
    with server:
        sending = threading.Thread(target=_pump, args=(client, server), daemon=True)
        sending.start()
        _pump(server, client)
        sending.join()


def _pump(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(1 << 18):
            target.sendall(data)
        return target.shutdown(socket.SHUT_WR)
    for end in (source, target):  # or the other direction would wait for ever
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
    return None


def _read_head(client: socket.socket) -> tuple[bytes, bytes]:
    received = b""
    while b"\r\n\r\n" not in received and len(received) < _LONGEST_HEAD and (data := client.recv(8192)):
        received += data
    head, is_whole, rest = received.partition(b"\r\n\r\n")
    return (head, rest) if is_whole else (b"", b"")


def _refuse(client: socket.socket, status: str, words: str) -> None:
    body = f"{words}\n".encode()
    client.sendall(
        f"HTTP/1.1 {status}\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n".encode() + body
    )


def _has_hung_up(client: socket.socket) -> bool:
    watch = select.poll()
    watch.register(client, select.POLLHUP | getattr(select, "POLLRDHUP", 0))
    return bool(watch.poll(0))


def _connect(place: Destination) -> socket.socket:
    failure = OSError("its name is not known")
    for address in place.addresses:
        try:
            server = socket.create_connection((str(address), place.port), _SECONDS_TO_CONNECT)
        except OSError as error:
            failure = error
        else:
            server.settimeout(None)
            return server
    raise failure


def _upstream(place: Destination, environment: Mapping[str, str], is_tunnel: bool) -> SplitResult | None:
    """Gives the user's own HTTP proxy, unless the user exempts this host from it."""

    def chosen(name: str) -> str:
        return environment.get(f"{name}_proxy") or environment.get(f"{name.upper()}_PROXY", "")

    url = chosen("https" if is_tunnel else "http") or chosen("all") or package_managers.proxy(environment)
    exempt = [name.lstrip("*.") for name in re.split(r"[,\s]+", chosen("no").lower()) if name]
    if not url or any(not name or f".{place.host}".endswith(f".{name}") for name in exempt):
        return None
    parts = urlsplit(url if "://" in url else f"http://{url}")
    return parts if parts.scheme == "http" else None


def _is_this_computer(address: IPv4Address | IPv6Address) -> bool:
    """Whether the address belongs to this computer. Only such an address can be bound."""
    if address.is_loopback or address.is_unspecified:
        return True
    with (
        suppress(OSError),
        socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6) as trial,
    ):
        trial.bind((str(address), 0))
        return True
    return False
