"""A run's spec in Claude Code's terms. All of it goes in flags, so the user's settings are not touched."""

import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from shutil import which

from agentcal_desktop.runner.drivers.conversation import TOOL_TIMEOUT_SECONDS, Json
from agentcal_desktop.runner.drivers.permissions import may_use
from agentcal_desktop.runner.protocol import TOOLS_SERVER, Spec, Tool

TOOLS = {
    "Read": Tool.READ,
    "Edit": Tool.EDIT,
    "Write": Tool.EDIT,
    "NotebookEdit": Tool.EDIT,
    "Bash": Tool.RUN,
    "PowerShell": Tool.RUN,
    "Grep": Tool.SEARCH,
    "Glob": Tool.SEARCH,
    "WebFetch": Tool.OTHER,
    "WebSearch": Tool.OTHER,
}
ENVIRONMENT = {
    # Work sent to the background would be cut off when the turn, and with it the run, ends.
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
    "CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS": "0",
    "CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT": "0",  # a question is silent until the person answers
}
# Its sandbox shows these, and more in .claude/, as devices where there is no file. `git add -A` fails on them.
PLACEHOLDERS = [
    f"/{name}"
    for name in (
        *(".bash_profile", ".bashrc", ".profile", ".zprofile", ".zshrc", ".ripgreprc"),
        *(".gitconfig", ".gitmodules", ".mcp.json", ".claude", ".idea", ".vscode"),
    )
]

# These wait for someone at a terminal, leave the task's worktree, or outlive the turn.
_UNFIT_TOOLS = (
    "AskUserQuestion,EnterPlanMode,ExitPlanMode,EnterWorktree,ExitWorktree,"
    "CronCreate,ScheduleWakeup,Monitor,Workflow"
)
_STREAMING = [
    *("-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"),
    *("--replay-user-messages", "--permission-prompt-tool", "stdio"),
]


def sandbox_works(environment: dict[str, str]) -> bool:
    if sys.platform != "linux":
        return sys.platform == "darwin"
    bwrap, socat = (which(name, path=environment.get("PATH")) for name in ("bwrap", "socat"))
    with suppress(OSError, subprocess.TimeoutExpired):
        if bwrap and socat:  # installed is not enough: many systems forbid the namespaces
            trial = [bwrap, "--ro-bind", "/", "/", "--unshare-all", "--proc", "/proc", "/bin/sh", "-c", ":"]
            return subprocess.run(trial, capture_output=True, timeout=20, check=False).returncode == 0
    return False


def flags(spec: Spec, sandboxed: bool) -> list[str]:
    chosen = [
        *_STREAMING,
        "--disallowedTools",
        _UNFIT_TOOLS,
        "--settings",
        json.dumps(_settings(spec, sandboxed)),
    ]
    if spec.read_only:
        chosen += ["--permission-mode", "default", "--tools", "Read,Grep,Glob,Bash,Skill"]
        chosen += ["--setting-sources", "user", "--strict-mcp-config"]
    else:
        # With full access the driver allows each request; bypassing them is refused to root.
        chosen += ["--permission-mode", "acceptEdits"]
    optional = {
        "--model": spec.model,
        "--effort": spec.effort,
        "--plugin-dir": spec.skills_folder,
        "--json-schema": spec.output_schema and json.dumps(spec.output_schema),
        "--mcp-config": spec.tools_argv and json.dumps(_tools_server(spec.tools_argv)),
    }
    return chosen + [f"{flag}={value}" for flag, value in optional.items() if value]


def _tools_server(argv: list[str]) -> Json:
    server = {
        "command": argv[0],
        "args": argv[1:],
        "timeout": TOOL_TIMEOUT_SECONDS * 1000,
        "alwaysLoad": True,
    }
    return {"mcpServers": {TOOLS_SERVER: server}}


def _settings(spec: Spec, sandboxed: bool) -> Json:
    asked = [name for name, tool in TOOLS.items() if not may_use(spec, tool)]
    if spec.read_only and not sandboxed:
        asked.append("Bash")  # whatever the user's own rules allow
    settings: Json = {
        "permissions": {
            "allow": [f"mcp__{TOOLS_SERVER}", "Skill"],
            "ask": asked,
            "deny": [f"{tool}(/{path})" for path in spec.unreadable_paths for tool in ("Read", "Edit")],
        },
        "sandbox": _sandbox(spec) if sandboxed else {"enabled": False},
    }
    return settings | ({"disableAllHooks": True} if spec.read_only else {})


def _sandbox(spec: Spec) -> Json:
    if spec.read_only:
        writes = {"denyWrite": _repository(spec.cwd)}
    else:
        writes = {"allowWrite": spec.writable_roots, "denyWrite": spec.protected_paths}
    return {
        "enabled": True,
        "failIfUnavailable": True,
        "autoAllowBashIfSandboxed": may_use(spec, Tool.RUN),
        "allowUnsandboxedCommands": not spec.read_only,  # each after an approval
        "filesystem": {"denyRead": spec.unreadable_paths, **writes},
        "credentials": {"envVars": [{"name": name, "mode": "deny"} for name in spec.secret_env]},
    }


def _repository(cwd: str) -> list[str]:
    """Unless told otherwise, the sandbox lets a worktree's commands write to the shared git folder."""
    asked = subprocess.run(
        ["git", "rev-parse", "--git-common-dir"], cwd=cwd, capture_output=True, check=False
    )
    return [cwd, str(Path(cwd, asked.stdout.decode(errors="surrogateescape").strip()).resolve())]
