"""Proves on this computer that the sandbox holds, by making the attempts that it must refuse."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from functools import reduce
from pathlib import Path

from agentcal_desktop.domain.text import Text, edited
from agentcal_desktop.runner.sandbox.confinement import Confinement, find_bubblewrap
from agentcal_desktop.runner.sandbox.policy import Access, Policy

_SECONDS = 10
_RETRY_AFTER_SECONDS = 30
# bash alone among the usual programs can open a connection by itself.
_ATTEMPTS = """
echo ok > open/file
echo escaped > outside; cat hidden/key > open/key
echo > /dev/tcp/127.0.0.1/$1; echo > /dev/tcp/127.0.0.1/$2
true
"""
_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_PROFILE = "profile bwrap {} flags=(unconfined) {{ userns, }}"

_found: dict[str | None, tuple[float, str | None]] = {}


def problem(environment: Mapping[str, str]) -> str | None:
    """Gives the reason why no sandbox works here, with the fix, or None. The first call takes some 50 ms."""
    program = find_bubblewrap(environment)
    when, found = _found.get(program, (-_RETRY_AFTER_SECONDS, ""))
    if found is not None and time.monotonic() - when >= _RETRY_AFTER_SECONDS:
        _found[program] = (time.monotonic(), found := _problem(program, environment))
    return found


def _problem(program: str | None, environment: Mapping[str, str]) -> str | None:
    if sys.platform not in ("linux", "darwin"):
        return Text("AgentCal has no sandbox for this system. On Windows, run AgentCal in WSL 2 to get one.")
    if sys.platform == "linux" and program is None:
        return Text(
            'bubblewrap is not installed. Install it, for example with "sudo apt install bubblewrap".'
        )
    try:
        failure = _failure(environment)
    except (OSError, subprocess.TimeoutExpired) as error:
        failure = str(error)
    return failure and Text(
        "The sandbox does not work here: {failure}. {fix}",
        failure=edited(failure, lambda words: words.rstrip(".")),
        fix=_fix(program),
    )


def _fix(program: str | None) -> str:
    if sys.platform == "darwin":
        return Text("Start AgentCal outside any other sandbox, as macOS does not nest them.")
    if _APPARMOR.exists() and _APPARMOR.read_text().strip() == "1":
        profile, file = _PROFILE.format(os.path.realpath(program or "")), "/etc/apparmor.d/bwrap"
        fix = f"echo 'abi <abi/4.0>, {profile}' | sudo tee {file} && sudo apparmor_parser -r {file}"
        return Text("AppArmor keeps bubblewrap from making namespaces. Allow it with: {command}", command=fix)
    return Text(
        "Allow user namespaces: see the sysctl settings user.max_user_namespaces and "
        "kernel.unprivileged_userns_clone. A container has its own setting."
    )


def _failure(environment: Mapping[str, str], may_retry: bool = True) -> str | None:
    with (
        tempfile.TemporaryDirectory() as name,
        socket.create_server(("127.0.0.1", 0)) as closed,
        socket.create_server(("127.0.0.1", 0)) as allowed,
    ):
        folder, ports = Path(name), [server.getsockname()[1] for server in (closed, allowed)]
        for part in ("open", "hidden"):
            (folder / part).mkdir()
        (folder / "hidden" / "key").write_text("key")
        policy = Policy(ports=ports[1:]).allowing(Access.WRITE, folder / "open")
        argv = ["bash", "-c", _ATTEMPTS, "bash", *map(str, ports)]
        with Confinement(
            policy.allowing(Access.HIDDEN, folder / "hidden"), argv, folder, environment
        ) as command:
            ran = subprocess.run(
                command.argv,
                cwd=folder,
                env={"PATH": environment.get("PATH", os.defpath)},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS,
                check=False,
            )
            if ran.returncode or not (folder / "open" / "file").exists():
                if may_retry:  # bubblewrap fails if a socket is removed just before bubblewrap hides it
                    return _failure(environment, may_retry=False)
                return ran.stderr.decode(errors="replace").strip().rpartition("\n")[2] or Text(
                    "it does not start"
                )
            failures = {
                Text("an allowed port could not be reached"): not _was_called(allowed, 5),
                Text("a closed port was reached"): _was_called(closed, 0),
                Text("a file outside it was written"): (folder / "outside").exists(),
                Text("a hidden file was read"): bool((folder / "open" / "key").read_text()),
            }
    found: list[str] = [words for words, has_happened in failures.items() if has_happened]
    return (
        reduce(lambda first, then: Text("{first}, and {then}", first=first, then=then), found)
        if found
        else None
    )


def _was_called(server: socket.socket, seconds: float) -> bool:
    server.settimeout(seconds)
    try:
        server.accept()[0].close()
    except (TimeoutError, BlockingIOError):
        return False
    return True
