"""The pinned agent CLIs as agents of an engine, each against a scripted model of its own.

Import the `real_cli` fixture, then:

    cli = real_cli("codex")
    cli.register(engine)
    cli.script(cli.write("a.txt", "A"), cli.run("git add -A && git commit -m A"), cli.say("Done."))
    ...
    assert "the redirect" in cli.sent_text()

Each has a throw-away home and a dummy key. `scripts/install-test-agents` installs them.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from agentcal_desktop.services.inputs import AgentInput
from tests.support.model_server import ModelServer

BOTH = pytest.mark.parametrize("kind", ["codex", "claude"])
DUMMY_KEY = "dummy-key-for-the-scripted-model"

_INSTALLED = Path(__file__).parents[2] / ".tools" / "agents"
_NODE = shutil.which("node")  # looked up before the tests clean the PATH


class RealCli:
    """The step builders take the same arguments for every CLI."""

    kind: str
    key_variable: str

    def __init__(self, folder):
        self.home, self.server = folder / "home", ModelServer()
        self.home.mkdir()
        (folder / "tmp").mkdir()
        program = _INSTALLED / "node_modules" / ".bin" / self.kind
        self.argv = [str(program)] if self.kind == "claude" else [_NODE, str(program.resolve())]
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(folder / "tmp"),
            "XDG_RUNTIME_DIR": str(folder / "tmp"),
            self.key_variable: DUMMY_KEY,
        } | self._configure()

    def agent_fields(self, **fields):
        return {"name": self.kind.title(), "type": self.kind, "command": self.argv, "env": self.env} | fields

    def register(self, engine, **fields):
        return engine.agents.create(AgentInput.parse(self.agent_fields(**fields)))

    def script(self, *steps):
        self.server.steps.extend(steps)

    def sent_text(self, request=None):
        """All the text in one request to the model (-1 is the last), or in all of them."""
        return "\n".join(_strings(self.server.requests if request is None else self.server.requests[request]))

    def say(self, text):
        return {"text": text}

    def answer(self, value):
        """The final answer of a run that has an output schema."""
        return self.say(json.dumps(value))

    def login_failure(self):
        error = {"type": "authentication_error", "code": 401, "message": "The key is not valid."}
        return {"status": 401, "body": {"type": "error", "error": error}, "repeat": True}

    def _write_config(self, name, text):
        self.config = self.home / name
        self.config.parent.mkdir()
        self.config.write_text(text)


class Codex(RealCli):
    kind, key_variable = "codex", "SCRIPTED_MODEL_KEY"

    def _configure(self):
        settings = f"""\
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false

[model_providers.scripted]
name = "Scripted"
base_url = "{self.server.url}/v1"
env_key = "{self.key_variable}"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 1
"""
        self._write_config(".codex/config.toml", settings)
        return {}

    def run(self, command, outside_sandbox=False):
        leave = {"sandbox_permissions": "require_escalated", "justification": "It must leave the sandbox."}
        arguments = {"cmd": command, "login": False, "yield_time_ms": 30_000}
        return {"tool": "exec_command", "input": arguments | (leave if outside_sandbox else {})}

    def write(self, path, text):
        """Makes a new file."""
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        return {
            "tool": "apply_patch",
            "input": f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch",
        }

    def call(self, tool, **arguments):
        """Calls a tool of the run's MCP server."""
        return {"namespace": "mcp__agentcal", "tool": tool, "input": arguments}

    def usage_limit(self, resets_at):
        error = {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": int(resets_at)}
        window = {"used-percent": 100, "window-minutes": 300, "reset-at": int(resets_at)}
        headers = {f"x-codex-primary-{name}": value for name, value in window.items()}
        return {"status": 429, "body": {"error": error}, "headers": headers}


class Claude(RealCli):
    kind, key_variable = "claude", "CLAUDE_CODE_OAUTH_TOKEN"  # only a plan's login has usage limits

    def _configure(self):
        self._write_config(".claude/settings.json", "{}\n")
        quiet = ("DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC")
        return {"ANTHROPIC_BASE_URL": self.server.url} | dict.fromkeys(quiet, "1")

    def run(self, command, outside_sandbox=False):
        leave = {"dangerouslyDisableSandbox": True} if outside_sandbox else {}
        return {"tool": "Bash", "input": {"command": command} | leave}

    def write(self, path, text):
        return {"tool": "Write", "input": {"file_path": str(path), "content": text}}

    def call(self, tool, **arguments):
        return {"tool": f"mcp__agentcal__{tool}", "input": arguments}

    def answer(self, value):
        return {"tool": "StructuredOutput", "input": value}

    def usage_limit(self, resets_at):
        window = {"status": "rejected", "reset": int(resets_at), "representative-claim": "five_hour"}
        headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in window.items()}
        error = {"type": "rate_limit_error", "message": "The plan's limit is reached."}
        return {"status": 429, "body": {"type": "error", "error": error}, "headers": headers}


class Gemini(RealCli):
    kind, key_variable = "gemini", "GEMINI_API_KEY"

    def _configure(self):
        settings = {
            "model": {"name": "gemini-2.5-pro"},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        self._write_config(".gemini/settings.json", json.dumps(settings))
        return {"GOOGLE_GEMINI_BASE_URL": self.server.url, "GEMINI_CLI_NO_RELAUNCH": "1"}

    def run(self, command, outside_sandbox=False):
        return {"tool": "run_shell_command", "input": {"command": command}}

    def write(self, path, text):
        return {"tool": "write_file", "input": {"file_path": str(path), "content": text}}

    def call(self, tool, **arguments):
        return {"tool": f"mcp_agentcal_{tool}", "input": arguments}


@pytest.fixture
def real_cli():
    """Makes a `RealCli` of a kind. With `online=False` its server refuses until `cli.server.start()`."""
    if not (_NODE and (_INSTALLED / "installed.json").exists()):
        missing = "The agent CLIs are not installed: install Node.js and run scripts/install-test-agents."
        (pytest.fail if os.environ.get("AGENTCAL_REQUIRE_TOOLS") == "1" else pytest.skip)(missing)
    made = []

    def make(kind, online=True):
        # Not under tmp_path: the sandboxes make sockets here, and a socket's path must be short.
        folder = Path(tempfile.mkdtemp(prefix="cli-"))
        made.append(cli := {"codex": Codex, "claude": Claude, "gemini": Gemini}[kind](folder))
        if online:
            cli.server.start()
        return cli

    yield make
    for cli in made:
        cli.server.stop()
        shutil.rmtree(cli.home.parent, ignore_errors=True)


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
