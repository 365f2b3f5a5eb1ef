"""A policy as a profile for `sandbox-exec`, for macOS. Of two rules that match, the later counts."""

import json
from collections.abc import Iterable
from pathlib import Path

from agentcal_desktop.runner.sandbox.policy import Access, Policy

PROGRAM = "/usr/bin/sandbox-exec"

_GROUND_RULES = """\
(version 1)
(allow default)
(deny file-write*)
(allow file-write* (regex #"^/dev/(null|zero|tty.*|ptmx|fd/.*|stdout|stderr|dtracehelper)$"))
(deny network*)
(deny appleevent-send lsopen job-creation)
(deny signal)
(allow signal (target same-sandbox))
(deny mach-lookup (global-name "com.apple.pasteboard.1") (global-name "com.apple.coreservices.launchservicesd"))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))"""
_RULES = {
    Access.HIDDEN: ["(deny file-read* file-write* (subpath {}))"],
    Access.READ: ["(allow file-read* (subpath {}))", "(deny file-write* (subpath {}))"],
    Access.WRITE: [
        "(allow file-read* file-write* (subpath {}))",
        "(allow network-bind network-inbound (local unix-socket (subpath {})))",
        "(allow network-outbound (remote unix-socket (subpath {})))",
    ],
}


def profile(policy: Policy, listening: Iterable[int]) -> str:
    """Builds the profile. macOS has no private loopback, so other programs' ports are closed one by one."""
    files = [rule.format(_quoted(path)) for path, access in policy.rules() for rule in _RULES[access]]
    open_paths = (Path(path) for path, access in policy.rules() if access is not Access.HIDDEN)
    on_the_way = sorted({str(parent) for path in open_paths for parent in path.parents})
    closed = sorted((set(listening) - set(policy.ports)) | set(policy.closed_ports))
    return "\n".join(
        [
            _GROUND_RULES,
            *files,
            *(
                f"(allow file-write* (literal {_quoted(f'{path}/packed-refs.lock')}))"
                for path in policy.lockable
            ),
            *(f"(allow file-read-metadata (literal {_quoted(path)}))" for path in on_the_way),
            *(f'(deny network-outbound (remote ip "localhost:{port}"))' for port in closed),
        ]
    )


def _quoted(path: str) -> str:
    return json.dumps(path, ensure_ascii=False)
