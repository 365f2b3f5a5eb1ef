"""Decides which of the ports that an app listens on is the one to open."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

_ADDRESS = re.compile(
    r"\b(https?)://(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d{2,5})\b(/[\w\-./~%?=&#+]*)?", re.ASCII
)
_MOST_ANNOUNCED = 100
# An app may open a debugger's or a reloader's port before its own.
SECONDS_FOR_OWN_PORT = 2.0


@dataclass
class Addresses:
    own_port: int
    speaks_http: Callable[[int], bool]
    _announced: dict[int, tuple[str, str]] = field(default_factory=dict)  # by port: the scheme and the path
    _first_seen: dict[int, float] = field(default_factory=dict)
    _chosen: int | None = None

    def hear(self, lines: Iterable[str]) -> None:
        """Notes the addresses that the app prints, which may hold a base path or a login token."""
        for scheme, port, path in _ADDRESS.findall("\n".join(lines)):
            if len(self._announced) < _MOST_ANNOUNCED:
                self._announced.setdefault(int(port), (scheme, path.rstrip(".")))

    def ranked(self, listening: Collection[int], now: float) -> list[int]:
        """Gives the ports with the app's own first, or none while that is not known."""
        self._first_seen = {port: self._first_seen.get(port, now) for port in sorted(listening)}
        if self.own_port in listening:
            self._chosen = self.own_port
        elif self._chosen not in listening:
            announced = (port for port in list(self._announced) if port in listening)
            settled = (port for port, seen in self._first_seen.items() if now - seen >= SECONDS_FOR_OWN_PORT)
            self._chosen = next(announced, None) or next(filter(self.speaks_http, settled), None)
        return sorted(self._first_seen, key=lambda port: port != self._chosen) if self._chosen else []

    def url(self, port: int, outer_port: int) -> str:
        scheme, path = self._announced.get(port, ("http", ""))
        return f"{scheme}://localhost:{outer_port}{path or '/'}"
