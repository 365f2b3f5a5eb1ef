"""Gemini CLI has no sandbox that a policy could be translated for, so the whole of it runs in AgentCal's."""

import socket
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from agentcal_desktop.domain.sandbox import Need
from agentcal_desktop.runner.drivers.confining import run_policy
from agentcal_desktop.runner.drivers.network import HostRequests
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
_SETTINGS = (
    "settings.json",
    "google_accounts.json",
    "GEMINI.md",
    "extensions",
    "commands",
    "skills",
    "policies",
)


def can_confine(environment: dict[str, str]) -> bool:
    """A login in the system's keychain, or in gcloud's files, would be out of its reach."""
    has_file = any((_own_folder(environment) / name).is_file() for name in _LOGIN_FILES)
    return (has_file or any(map(environment.get, _KEYS))) and not probe.problem(environment)


def confine(run: Run, argv: list[str]) -> tuple[Confinement, list[str] | None]:
    """Also gives the command that leads from inside to the run's MCP server."""
    policy, requests = _with_login(run_policy(run), run.environment), HostRequests(run)
    tools_argv = None
    if run.spec.tools_argv:
        folder = run.resources.enter_context(TemporaryDirectory(prefix="agentcal-", dir="/tmp"))
        door = run.resources.enter_context(socket.create_server(f"{folder}/tools", family=socket.AF_UNIX))
        threading.Thread(
            target=_serve_tools, args=(door, run.spec.tools_argv, run.environment), daemon=True
        ).start()
        policy = own_programs.shown_in(policy).allowing(Access.WRITE, folder)
        tools_argv = [*own_programs.argv("relay"), f"{folder}/tools"]

    def ask(need: Need, is_waiting: Callable[[], bool]) -> bool:
        """Between tool calls it is the CLI that calls, for its statistics or its updates."""
        return bool(run.watchdog.running_tools) and requests.ask(need, is_waiting)

    return run.resources.enter_context(
        Confinement(policy, argv, run.spec.cwd, run.environment, ask)
    ), tools_argv


def _with_login(policy: Policy, environment: dict[str, str]) -> Policy:
    """It gets a folder of its own, with links to the user's settings. It can change none but its login."""
    own, folder = _own_folder(environment), Path(policy.variables["HOME"]).with_name("gemini")
    present = [own / name for name in (*_LOGIN_FILES, *_SETTINGS) if (own / name).exists()]
    if not folder.exists():  # later it may hold links of the agent's making
        (folder / ".gemini").mkdir(parents=True)
        for path in present:
            (folder / ".gemini" / path.name).symlink_to(path.resolve())
    renewed = [path for path in present if path.name == _LOGIN_FILES[0]]
    policy = policy.allowing(Access.READ, *present).allowing(Access.WRITE, folder, *renewed)
    servers = places_in(
        value for name, value in environment.items() if name.endswith(("_BASE_URL", "_ENDPOINT"))
    )
    policy = replace(policy, hidden_variables=[name for name in policy.hidden_variables if name not in _KEYS])
    return policy.reaching([*_MODEL_HOSTS, *host_entries(servers)]).setting(GEMINI_CLI_HOME=str(folder))


def _own_folder(environment: dict[str, str]) -> Path:
    return Path(environment.get("GEMINI_CLI_HOME") or environment.get("HOME") or Path.home(), ".gemini")


def _serve_tools(door: socket.socket, argv: list[str], environment: dict[str, str]) -> None:
    """The server stays outside, as it writes to the run's folder."""
    with suppress(OSError):
        while True:
            with door.accept()[0] as connection:
                stream = connection.fileno()
                subprocess.Popen(argv, env=environment, stdin=stream, stdout=stream)
