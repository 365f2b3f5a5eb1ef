"""Joins the commands of a CLI's own sandbox to the gateway, by a script that their shell reads first.

Those sandboxes allow a host with all of its ports, cannot forward a port, and ask nobody about the rest.
"""

import sys
from collections.abc import Mapping
from pathlib import Path
from shlex import join, quote

from agentcal_desktop.runner.sandbox.bubblewrap import without_sockets
from agentcal_desktop.runner.sandbox.gateway import Gateway
from agentcal_desktop.runner.sandbox.policy import Policy

# Set by the CLIs for their own proxies, and preferred by some tools to the usual variables.
_OTHER_PROXIES = [
    spelling
    for tool in ("npm_config", "pip", "bundle", "docker", "cargo_http", "ws", "wss", "ftp", "grpc")
    for kind in ("proxy", "http_proxy", "https_proxy", "noproxy", "no_proxy")
    for spelling in (f"{tool}_{kind}", f"{tool}_{kind}".upper())
]
ALLOWS_UNIX_SOCKETS = sys.platform == "linux"
# Codex keeps a command in a private network even when the person lets it leave the sandbox, so such a command
# gets an open gateway.
_SCRIPT = """\
unset BASH_ENV ZDOTDIR
if [ ! -r {hidden_file} ]; then
  {entry}
  unset {hidden} {proxies}
  export {exports} TMPPREFIX="${{TMPDIR:-/tmp}}/zsh"
elif {open_entry}; then
  unset {proxies}
  export {open_exports}
fi
"""


def with_unix_sockets(policy: Policy) -> Policy:
    """Hides other programs' Unix sockets where Unix sockets are allowed.

    They are allowed because the gateway, Python's multiprocessing and tsx need them.
    """
    return without_sockets(policy) if ALLOWS_UNIX_SOCKETS else policy


def write_script(folder: Path, gateway: Gateway, open_gateway: Gateway, hidden_file: Path) -> Path:
    """Writes the script for `BASH_ENV`, whose folder is also the `ZDOTDIR`.

    The script treats a command that can read `hidden_file` as unconfined.
    """
    is_linux = sys.platform == "linux"
    script = _SCRIPT.format(
        hidden_file=quote(str(hidden_file)),
        entry=join(gateway.entry_argv) if is_linux else "true",
        hidden=" ".join(filter(str.isidentifier, gateway.policy.hidden_variables)),
        proxies=" ".join(_OTHER_PROXIES),
        exports=_assignments(gateway.policy.variables | gateway.variables),
        open_entry=join(open_gateway.entry_argv) if is_linux else "false",
        open_exports=_assignments(open_gateway.variables),
    )
    folder.mkdir(exist_ok=True)
    (folder / ".zshenv").write_text(script, "utf-8", errors="surrogateescape")
    return folder / ".zshenv"


def _assignments(variables: Mapping[str, str]) -> str:
    return " ".join(f"{name}={quote(value)}" for name, value in variables.items() if name.isidentifier())
