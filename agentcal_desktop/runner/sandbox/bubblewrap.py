"""A policy in bubblewrap's terms, for Linux."""

import os
from pathlib import Path

from agentcal_desktop.runner.sandbox.policy import Access, Policy

TEMPORARY = ("/tmp", "/var/tmp")  # hidden, so each command gets its own
_ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
_ACCOUNTS = "/var/lib/sss/"  # sockets through which a workplace's accounts are looked up


def options(policy: Policy) -> list[str]:
    mounts, sealed = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"], []
    for path, access in without_sockets(policy).allowing(Access.READ, *policy.lockable).rules():
        if path in policy.lockable:
            children = (str(child) for child in Path(path).iterdir() if child.suffix != ".lock")
            mounts += [
                "--tmpfs",
                path,
                *(word for child in children for word in ("--ro-bind-try", child, child)),
            ]
        elif access is not Access.HIDDEN:
            mounts += ["--bind-try" if access is Access.WRITE else "--ro-bind-try", path, path]
        elif os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises without permission
            mounts += ["--tmpfs", path]
            sealed += [] if path in TEMPORARY else ["--remount-ro", path]
        elif os.path.exists(path):  # noqa: PTH110
            mounts += ["--dev-bind", os.devnull, path]
    return [*_ISOLATION, *mounts, *sealed]


def without_sockets(policy: Policy) -> Policy:
    """Hides other programs' Unix sockets: a read-only mount does not stop a program from connecting."""
    lines = Path("/proc/net/unix").read_text("utf-8", errors="surrogateescape").splitlines()
    bound = {os.path.realpath(path) for path in {line.split(None, 7)[-1] for line in lines} if path[0] == "/"}
    exposed = [path for path in bound if policy.access_to(path) is Access.READ and path not in policy.paths]
    return policy.allowing(Access.HIDDEN, *(path for path in exposed if not path.startswith(_ACCOUNTS)))
