"""The pinned agent CLIs as agents of an engine, each against a scripted model of its own.

Import the `real_cli` fixture, then:

    cli = real_cli("codex")
    cli.register(engine)
    cli.script(cli.write("a.txt", "A"), cli.run("git add -A && git commit -m A"), cli.say("Done."))
    ...
    assert "the redirect" in cli.sent_text()

The kind "codex" runs Codex's default model, which calls its tools from scripts (code mode); "codex-classic"
runs gpt-5.5, which calls them directly. The `kind` of both is "codex". Each has a throw-away home and a dummy key.
`scripts/install-test-agents` installs them.
"""

import base64
import json
import os
import shutil
import tempfile
import time
from pathlib import Path

import pytest

from agentcal_desktop.services.support.inputs import AgentInput
from tests.support.model_server import ModelServer

BOTH = pytest.mark.parametrize("kind", ["codex", "claude"])
EVERY_TOOL_STYLE = pytest.mark.parametrize("kind", ["codex", "codex-classic", "claude"])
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

    def refusal(self, status, headers=None, **error):
        body = {"type": "error", "error": error}
        return {"status": status, "body": body, "headers": headers or {}, "repeat": True}

    def _write_config(self, name, text):
        self.config = self.home / name
        self.config.parent.mkdir()
        self.config.write_text(text)


class Codex(RealCli):
    kind, key_variable = "codex", "SCRIPTED_MODEL_KEY"
    model_setting = ""

    def _configure(self):
        settings = f"""\
{self.model_setting}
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

    def run(self, command, outside_sandbox=False, **more):
        leave = {"sandbox_permissions": "require_escalated", "justification": "It must leave the sandbox."}
        arguments = {"cmd": command, "login": False, "yield_time_ms": 30_000} | more
        return self.use("exec_command", arguments | (leave if outside_sandbox else {}))

    def write(self, path, text):
        """Makes a new file."""
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        return self.use("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch")

    def call(self, tool, server="agentcal", **arguments):
        """Calls a tool of an MCP server, by default the run's own."""
        return self.use(tool, arguments, f"mcp__{server}")

    def use(self, tool, given, namespace=None):
        call = f"tools.{f'{namespace}__' if namespace else ''}{tool}({json.dumps(given)})"
        script = f"const result = await {call};\ntext(result?.output ?? result);"
        return {"namespace": "functions", "tool": "exec", "input": script}

    def subscribe(self):
        """Swaps the key for a made-up ChatGPT login, whose backend is the scripted server too."""
        claims = {"exp": 4_000_000_000, "https://api.openai.com/auth": {"chatgpt_plan_type": "plus"}}
        token = f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.unsigned"
        tokens = {"id_token": token, "access_token": token, "refresh_token": DUMMY_KEY, "account_id": "one"}
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        login = {"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": now}
        self.config.with_name("auth.json").write_text(json.dumps(login))
        settings = self.config.read_text().replace("env_key =", "requires_openai_auth = true\n#")
        self.config.write_text(f'chatgpt_base_url = "{self.server.url}/backend-api"\n{settings}')
        self.env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = f"{self.server.url}/token"
        return token

    def window(self, used_percent, resets_at, quota="codex"):
        """The headers that say how much of a five-hour window is used."""
        window = {"used-percent": used_percent, "window-minutes": 300, "reset-at": int(resets_at)}
        return {f"x-{quota}-primary-{name}": value for name, value in window.items()}

    def extra_usage(self, resets_at):
        """The headers of a reply after which the account pays."""
        balance = {"x-codex-credits-has-credits": "true", "x-codex-credits-unlimited": "false"}
        return self.window(100, resets_at) | balance

    def usage_limit(self, resets_at, model=None):
        error = {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": int(resets_at)}
        headers = self.window(100, resets_at, "codex-one" if model else "codex")
        if model:
            headers |= {"x-codex-active-limit": "codex_one", "x-codex-one-limit-name": model}
        return {"status": 429, "body": {"error": error}, "headers": headers}


class ClassicCodex(Codex):
    model_setting = 'model = "gpt-5.5"'

    def use(self, tool, given, namespace=None):
        return {"tool": tool, "input": given} | ({"namespace": namespace} if namespace else {})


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

    def call(self, tool, server="agentcal", **arguments):
        return {"tool": f"mcp__{server}__{tool}", "input": arguments}

    def answer(self, value):
        return {"tool": "StructuredOutput", "input": value}

    def subscribe(self):
        """Swaps the token in the environment for a made-up stored login."""
        token = self.env.pop(self.key_variable)
        login = {
            "accessToken": token,
            "expiresAt": 4e12,
            "scopes": ["user:inference"],
            "subscriptionType": "max",
        }
        self.config.with_name(".credentials.json").write_text(json.dumps({"claudeAiOauth": login}))
        return token

    def plan_headers(self, values):
        return {f"anthropic-ratelimit-unified-{name}": value for name, value in values.items()}

    def window(self, used_percent, resets_at):
        used = {"5h-utilization": used_percent / 100, "5h-reset": int(resets_at)}
        return self.plan_headers({"status": "allowed"} | used)

    def extra_usage(self, resets_at):
        return self.usage_limit(resets_at)["headers"] | self.plan_headers({"overage-status": "allowed"})

    def usage_limit(self, resets_at, model=None):
        claim = f"seven_day_{model}" if model else "five_hour"
        headers = self.plan_headers(
            {"status": "rejected", "reset": int(resets_at), "representative-claim": claim}
        )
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

    def call(self, tool, server="agentcal", **arguments):
        return {"tool": f"mcp_{server}_{tool}", "input": arguments}


_KINDS = {"codex": Codex, "codex-classic": ClassicCodex, "claude": Claude, "gemini": Gemini}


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
        made.append(cli := _KINDS[kind](folder))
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
