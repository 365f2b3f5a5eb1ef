"""Whether an agent CLI can work: it starts and is logged in; and how it is confined. Spends no tokens."""

import json
import re
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from uuid import uuid4

from agentcal_desktop.runner.drivers import acp_settings, claude_settings, codex_settings
from agentcal_desktop.runner.drivers.conversation import Json
from agentcal_desktop.runner.drivers.logins import cli_name, logged_out
from agentcal_desktop.runner.processes import RUN_MARKER, end_processes
from agentcal_desktop.runner.text import plain

_PATIENCE_SECONDS = 30


@dataclass(frozen=True)
class Probe:
    problem: str | None  # with its fix
    version: str | None
    confinement: str  # sandbox, allow_list or none


class _NoAnswerError(Exception):
    pass


def probe(driver: str, argv: list[str], env: dict[str, str]) -> Probe:
    """Blocks for about a second. A login that cannot be judged counts as good: the first run will tell."""
    if driver == "command":
        return Probe(None, None, "none")
    try:
        if driver == "codex":
            return _codex(argv, env)
        if driver == "claude":
            return _claude(argv, env)
        return _acp(argv, env) if driver == "acp" else Probe(None, _version(argv, env), "allow_list")
    except (OSError, _NoAnswerError) as error:
        fix = "Update or reinstall it, or correct the agent's command."
        return Probe(f"{cli_name(driver)} does not start ({error}). {fix}", None, "none")


def _codex(argv: list[str], env: dict[str, str]) -> Probe:
    with _started([*argv, "app-server"], env) as codex:
        hello = codex.call("initialize", codex_settings.HELLO)
        account = codex.call("account/read", {})
        sandboxed = codex.call("command/exec", codex_settings.SANDBOX_TRIAL).get("exitCode") == 0
    lacks_login = account.get("requiresOpenaiAuth") and not account.get("account")
    return Probe(
        logged_out("codex") if lacks_login else None,
        _version_in(hello.get("userAgent", "")),
        "sandbox" if sandboxed else "allow_list",
    )


def _claude(argv: list[str], env: dict[str, str]) -> Probe:
    version, problem = _version(argv, env), None
    with _started([*argv, "auth", "status"], env) as claude, suppress(ValueError, KeyError, TypeError):
        status = json.loads(claude.output())
        if not status["loggedIn"] and status["apiProvider"] == "firstParty":
            problem = logged_out("claude")
    return Probe(problem, version, "sandbox" if claude_settings.sandbox_works(env) else "allow_list")


def _acp(argv: list[str], env: dict[str, str]) -> Probe:
    with _started(argv, env) as agent:
        hello = agent.call("initialize", acp_settings.HELLO)
    return Probe(None, (hello.get("agentInfo") or {}).get("version"), "allow_list")


def _version(argv: list[str], env: dict[str, str]) -> str | None:
    with _started([*argv, "--version"], env) as program:
        printed = program.output()
        if program.process.wait():
            raise _NoAnswerError
    return _version_in(printed)


def _version_in(text: str) -> str | None:
    found = re.search(r"\d+\.\d+[\w.+-]*", text)
    return found[0] if found else None


class _Program:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process
        self._ids = count(1)

    def output(self) -> str:
        return self.process.communicate()[0]

    def call(self, method: str, params: Json) -> Json:
        """A refusal gives an empty result."""
        assert self.process.stdin and self.process.stdout
        request = {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}
        with suppress(BrokenPipeError):
            print(json.dumps(request), file=self.process.stdin, flush=True)
        for line in self.process.stdout:
            with suppress(ValueError, AttributeError):
                message = json.loads(line)
                if message.get("id") == request["id"] and "method" not in message:
                    return message.get("result") or {}
        raise _NoAnswerError


@contextmanager
def _started(argv: list[str], env: dict[str, str]) -> Iterator[_Program]:
    """In an empty folder, so that no project's settings count. Leaves no process behind."""
    marker = f"probe-{uuid4()}"
    timer = threading.Timer(_PATIENCE_SECONDS, end_processes, [marker])
    timer.daemon = True
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile() as complaints,
        subprocess.Popen(
            argv,
            cwd=folder,
            env=env | {RUN_MARKER: marker},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=complaints,
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        timer.start()
        try:
            yield _Program(process)
        except _NoAnswerError:
            complaints.seek(0)
            last = complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise _NoAnswerError(plain(last)[:300] or "it gave no answer") from None
        finally:
            timer.cancel()
            end_processes(marker)
            process.kill()
            with suppress(BrokenPipeError):  # a request that it never read
                process.stdin.close()  # type: ignore[union-attr]
