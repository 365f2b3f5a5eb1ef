"""Runs the whole of Gemini CLI in AgentCal's sandbox, as Gemini has no sandbox that can express a policy."""

import json
import socket
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from agentcal_desktop.domain.sandbox import Need
from agentcal_desktop.runner.drivers.confining import run_policy
from agentcal_desktop.runner.drivers.network import HostRequests
from agentcal_desktop.runner.files import write_atomic
from agentcal_desktop.runner.run import Run
from agentcal_desktop.runner.sandbox import own_programs, probe
from agentcal_desktop.runner.sandbox.confinement import Confinement
from agentcal_desktop.runner.sandbox.package_managers import places_in
from agentcal_desktop.runner.sandbox.policy import Access, Policy, host_entries

_MODEL_HOSTS = [
    f"{name}.googleapis.com" for name in ("generativelanguage", "cloudcode-pa", "oauth2", "www", "aiplatform")
]
_KEYS = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
_LOGIN_FILES = ("oauth_creds.json", ".env")
_SETTINGS = "settings.json"
_ADDITIONS = (
    "google_accounts.json",
    "GEMINI.md",
    "extensions",
    "commands",
    "skills",
    "policies",
)


class _McpRelay:
    """Starts MCP servers outside the sandbox.

    The run's own server writes to the run's folder, and the user's servers need their logins.
    """

    def __init__(self, run: Run) -> None:
        self._run, self._numbers = run, count()
        self.folder = run.resources.enter_context(TemporaryDirectory(prefix="agentcal-", dir="/tmp"))

    def serve(self, argv: list[str], variables: dict[str, str], cwd: str | None) -> list[str]:
        """Gives the command that connects to this server from inside the sandbox."""
        path, outer = f"{self.folder}/{next(self._numbers)}", self._run.environment
        door = self._run.resources.enter_context(socket.create_server(path, family=socket.AF_UNIX))
        environment = outer | {
            name: Template(value).safe_substitute(outer) for name, value in variables.items()
        }
        argv = [Template(word).safe_substitute(outer) for word in argv]

        def accept() -> None:
            """Starts the server only while Gemini starts up. A later command could use its tools unasked."""
            with suppress(OSError):
                while True:
                    with door.accept()[0] as connection:
                        stream, folder = connection.fileno(), cwd or self._run.spec.cwd
                        if not self._run.has_used_tools:
                            subprocess.Popen(argv, cwd=folder, env=environment, stdin=stream, stdout=stream)

        threading.Thread(target=accept, daemon=True).start()
        return [*own_programs.argv("relay"), path]


def can_confine(environment: dict[str, str]) -> bool:
    """Whether Gemini can run confined. A login in the keychain or in gcloud's files would be out of reach."""
    has_file = any((_own_folder(environment) / name).is_file() for name in _LOGIN_FILES)
    return (has_file or any(map(environment.get, _KEYS))) and not probe.problem(environment)


def confine(run: Run, argv: list[str]) -> tuple[Confinement, list[str] | None]:
    """Gives Gemini's confinement, and the command that connects to the run's MCP server from inside."""
    outside, requests = _McpRelay(run), HostRequests(run)
    tools_argv = outside.serve(run.spec.tools_argv, {}, run.spec.cwd) if run.spec.tools_argv else None
    policy = own_programs.shown_in(_with_login(run_policy(run), run.environment, outside))
    policy = policy.allowing(Access.WRITE, outside.folder)

    def ask(need: Need, is_waiting: Callable[[], bool]) -> bool:
        """Asks only during a tool call. Between calls, the CLI itself connects for statistics or updates."""
        return bool(run.watchdog.running_tools) and requests.ask(need, is_waiting)

    return run.resources.enter_context(
        Confinement(policy, argv, run.spec.cwd, run.environment, ask)
    ), tools_argv


def _with_login(policy: Policy, environment: dict[str, str], outside: _McpRelay) -> Policy:
    """Gives Gemini a home of its own, with links to the user's settings. Of those, only the login is writable."""
    own, folder = _own_folder(environment), Path(policy.variables["HOME"]).with_name("gemini")
    settings, addresses = _settings(own, outside)
    (copy := folder.with_name("gemini-settings") / _SETTINGS).parent.mkdir(exist_ok=True)
    write_atomic(copy, settings, durable=False)
    present = [copy, *(own / name for name in (*_LOGIN_FILES, *_ADDITIONS) if (own / name).exists())]
    if not folder.exists():  # an existing folder may hold links that the agent made
        (folder / ".gemini").mkdir(parents=True)
        for path in present:
            (folder / ".gemini" / path.name).symlink_to(path.resolve())
    renewed = [path for path in present if path.name == _LOGIN_FILES[0]]
    policy = policy.allowing(Access.READ, *present).allowing(Access.WRITE, folder, *renewed)
    addresses += [value for name, value in environment.items() if name.endswith(("_BASE_URL", "_ENDPOINT"))]
    policy = replace(policy, hidden_variables=[name for name in policy.hidden_variables if name not in _KEYS])
    return policy.reaching([*_MODEL_HOSTS, *host_entries(places_in(addresses))]).setting(
        GEMINI_CLI_HOME=str(folder)
    )


def _own_folder(environment: dict[str, str]) -> Path:
    return Path(environment.get("GEMINI_CLI_HOME") or environment.get("HOME") or Path.home(), ".gemini")


def _settings(own: Path, outside: _McpRelay) -> tuple[str, list[str]]:
    """Gives the user's settings with their MCP servers started outside, and the addresses of remote servers."""
    text = (own / _SETTINGS).read_text("utf-8-sig") if (own / _SETTINGS).exists() else "{}"
    with suppress(ValueError, AttributeError, TypeError):
        servers = (settings := json.loads(text)).get("mcpServers", {})
        for server in (one for one in servers.values() if "command" in one):
            argv = [server["command"], *server.get("args", ())]
            relay = outside.serve(argv, server.pop("env", {}), server.pop("cwd", None))
            server |= {"command": relay[0], "args": relay[1:]}
        return json.dumps(settings), [one.get("httpUrl") or one.get("url", "") for one in servers.values()]
    return text, []
