"""A run's spec in Codex's terms. All of it goes over the protocol, so the user's config is not touched."""

from agentcal_desktop import __version__
from agentcal_desktop.runner.drivers.briefing import TOOLS_HINT, skills_listing
from agentcal_desktop.runner.drivers.conversation import TOOL_TIMEOUT_SECONDS, Json
from agentcal_desktop.runner.drivers.permissions import may_use
from agentcal_desktop.runner.processes import RUN_MARKER
from agentcal_desktop.runner.protocol import TOOLS_SERVER, Spec, Tool

HELLO = {
    "clientInfo": {"name": "agentcal", "title": "AgentCal", "version": __version__},
    "capabilities": {"experimentalApi": True},  # for permission profiles, which alone can deny a read
}
SANDBOX_TRIAL = {"command": ["git", "--version"], "sandboxPolicy": {"type": "readOnly"}}

_PROFILE = "agentcal"


def is_sandboxed(spec: Spec, sandbox_works: bool) -> bool:
    return sandbox_works and (spec.read_only or not spec.full_access)


def approval_policy(spec: Spec, sandbox_works: bool) -> str:
    """With `untrusted`, Codex asks before each command and patch, and the driver decides."""
    sandboxed = is_sandboxed(spec, sandbox_works)
    if spec.read_only:
        return "never" if sandboxed else "untrusted"
    if sandboxed:
        return "on-request" if may_use(spec, Tool.RUN) else "untrusted"
    unlimited = spec.full_access and may_use(spec, Tool.RUN) and may_use(spec, Tool.EDIT)
    return "never" if unlimited else "untrusted"


def thread_settings(spec: Spec, temporary_folder: str) -> Json:
    config: Json = {
        "shell_environment_policy.exclude": spec.secret_env,
        "shell_environment_policy.set.TMPDIR": temporary_folder,
        f"shell_environment_policy.set.{RUN_MARKER}": spec.run_id,
        "default_permissions": ":read-only",
        f"permissions.{_PROFILE}": {"filesystem": _filesystem(spec, temporary_folder)},
    }
    if spec.read_only:
        config |= {"features.hooks": False, "projects": {spec.cwd: {"trust_level": "untrusted"}}}
    if not may_use(spec, Tool.OTHER):
        config["web_search"] = "disabled"
    if spec.tools_argv:
        config[f"mcp_servers.{TOOLS_SERVER}"] = {
            "command": spec.tools_argv[0],
            "args": spec.tools_argv[1:],
            "required": True,  # or the first turn would begin without it
            "default_tools_approval_mode": "approve",
            "startup_timeout_sec": 120,
            "tool_timeout_sec": TOOL_TIMEOUT_SECONDS,
        }
    # A writable thread would mark the project as trusted in the user's config; a writable turn does not.
    return {"cwd": spec.cwd, "sandbox": "read-only", "model": spec.model, "config": config}


def turn_settings(spec: Spec, sandbox_works: bool) -> Json:
    settings: Json = {
        "approvalPolicy": approval_policy(spec, sandbox_works),
        "approvalsReviewer": "user",
        "effort": spec.effort,
        "outputSchema": spec.output_schema,
    }
    if is_sandboxed(spec, sandbox_works):
        return settings | {"permissions": _PROFILE}
    return settings | {"sandboxPolicy": {"type": "dangerFullAccess"}}


def briefing(spec: Spec) -> list[str]:
    """Codex shows the model an MCP server's tools only once it searches for them."""
    return [skills_listing(spec.skills_folder), TOOLS_HINT if spec.tools_argv else ""]


def _filesystem(spec: Spec, temporary_folder: str) -> Json:
    rules: Json = {":root": "read", temporary_folder: "write"}
    if not spec.read_only and may_use(spec, Tool.EDIT):
        rules |= {":workspace_roots": {".": "write"}} | dict.fromkeys(spec.writable_roots, "write")
        rules |= dict.fromkeys(spec.protected_paths, "read")
    return rules | dict.fromkeys(spec.unreadable_paths, "deny")
