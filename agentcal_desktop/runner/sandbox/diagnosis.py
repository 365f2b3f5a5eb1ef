"""Reads from a failed command's output which port, folder or variable the sandbox kept from it.

The gateway knows which hosts it refused, but the kernel reports no other refusal.
"""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from agentcal_desktop.domain.sandbox import LOWEST_PORT, READ_ONLY, Need, NeedKind
from agentcal_desktop.runner.host import listening_ports
from agentcal_desktop.runner.sandbox.policy import Access, Policy
from agentcal_desktop.runner.sandbox.variables import is_secret

_LONGEST_OUTPUT = 100_000
_MOST_NEEDS = 8
_PORT = re.compile(
    r"""(?:(?:localhost|127\.0\.0\.1|::1]?)['"]?[:,]|\bport['"]?[:=]?) *(\d{4,5})\b""", re.IGNORECASE
)
_REFUSED = re.compile(r"refused|(failed|unable|n.t|not) (to )?connect", re.IGNORECASE)
_NOT_WRITTEN = re.compile(r"read-only file ?system|EROFS|operation not permitted", re.IGNORECASE)
_NOT_FOUND = re.compile(r"no such file|not found|ENOENT|not exist|can.?(no)?t (find|open)|nonexistent", re.I)
_PATH = re.compile(r"""(?<=['"`‘])/[^'"`’\n]+(?=['"`’])|(?<![\w./:~-])/[^\s'"`‘’:,;()\[\]]+""")


def needs_in(output: str, policy: Policy, environment: Mapping[str, str]) -> list[Need]:
    """Gives the needs that the output points to. `environment` is the environment outside the sandbox."""
    text = output[-_LONGEST_OUTPUT:]
    words = set(re.findall(r"\w+", text))
    found = [
        *(Need(NeedKind.PORT, str(port)) for port in _ports(text, policy)),
        *(Need(NeedKind.FOLDER, folder) for folder in _folders(text, policy, environment)),
        *(
            Need(NeedKind.VARIABLE, name)
            for name in policy.hidden_variables
            if name in words and is_secret(name, environment.get(name, ""))
        ),
    ]
    return list(dict.fromkeys(found))[:_MOST_NEEDS]


def _ports(text: str, policy: Policy) -> list[int]:
    if not _REFUSED.search(text):
        return []
    named = {int(port) for port in _PORT.findall(text) if int(port) >= LOWEST_PORT}
    return sorted((named & listening_ports()) - {*policy.ports, *policy.closed_ports})


def _folders(text: str, policy: Policy, environment: Mapping[str, str]) -> Iterator[str]:
    stand_in, home = policy.variables.get("HOME"), environment.get("HOME", "")
    for line in text.splitlines():
        writes = bool(_NOT_WRITTEN.search(line))
        for named in _PATH.findall(line[:2000]) if writes or _NOT_FOUND.search(line) else ():
            if stand_in and named.startswith(f"{stand_in}/") and not os.path.lexists(named):
                named = home + named.removeprefix(stand_in)
            if folder := _folder_to_allow(Path(os.path.realpath(named)), writes, policy):
                yield folder


def _folder_to_allow(path: Path, writes: bool, policy: Policy) -> str | None:
    if writes and not os.path.lexists(path) and not _holds_rules(path.parent, policy):
        path = path.parent
    access = policy.access_to(path)
    is_refused = access is not Access.WRITE if writes else access is Access.HIDDEN and os.path.lexists(path)
    # The person is not asked about a path that AgentCal's own rules cover, or a folder that holds such a path.
    is_decided = access is Access.READ and any(str(place) in policy.paths for place in path.parents)
    if not is_refused or is_decided or policy.is_private(path) or _holds_rules(path, policy):
        return None
    return f"{path}{'' if writes else READ_ONLY}"


def _holds_rules(path: Path, policy: Policy) -> bool:
    return any(Path(other).is_relative_to(path) for other in (*policy.paths, *policy.private))
