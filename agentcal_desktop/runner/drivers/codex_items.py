"""Codex's tool calls, as they go into the log."""

import shlex
from collections.abc import Callable
from contextlib import suppress

from agentcal_desktop.domain.logs import Tool
from agentcal_desktop.runner.drivers.calls import text_of, with_arguments
from agentcal_desktop.runner.drivers.conversation import Json

_ACTION_TOOLS = {"read": Tool.READ, "listFiles": Tool.SEARCH, "search": Tool.SEARCH}
_SHELLS = {"sh", "bash", "zsh"}


def described(item: Json, shortened: Callable[[str], str]) -> tuple[Tool, str] | None:
    """Gives a tool call's kind and its text for the log, or None for an item that is no tool call."""
    match item["type"]:
        case "commandExecution":
            return _tool_of(item), script_of(item["command"])
        case "fileChange":
            return Tool.EDIT, ", ".join(map(shortened, changed_paths(item)))
        case "mcpToolCall":
            return Tool.OTHER, with_arguments(f"{item['server']}.{item['tool']}", item.get("arguments"))
        case "webSearch":
            return Tool.OTHER, f"Search the web {item.get('query') or ''}".strip()
        case "imageView":
            return Tool.READ, shortened(item["path"])
        case "subAgentActivity" if item["kind"] == "started":
            return Tool.OTHER, f"Start the sub-agent {item['agentPath']}"
        case "collabAgentToolCall" | "sleep" | "imageGeneration" | "contextCompaction":
            return Tool.OTHER, item.get("tool") or item["type"]
    return None


def outcome_of(item: Json) -> tuple[str, str | None]:
    """Gives a finished call's output, and its failure if it failed."""
    output, failure = item.get("aggregatedOutput") or "", None
    if item["type"] == "mcpToolCall":
        output = text_of((item.get("result") or {}).get("content"))
    if item.get("exitCode"):
        failure = f"Exited with code {item['exitCode']}."
    elif item.get("status") in ("failed", "declined"):
        failure = (item.get("error") or {}).get("message") or f"{item['status'].capitalize()}."
    return output, failure


def script_of(command: str) -> str:
    """Gives the command as the model wrote it, without the shell that Codex wraps round it."""
    with suppress(ValueError):
        match shlex.split(command):
            case [shell, "-c" | "-lc", script] if shell.removeprefix("/usr").removeprefix("/bin/") in _SHELLS:
                return script
    return command


def _tool_of(item: Json) -> Tool:
    tools = {_ACTION_TOOLS.get(action["type"], Tool.RUN) for action in item.get("commandActions") or []}
    return Tool.RUN if not tools or Tool.RUN in tools else min(tools)


def paths_of(item: Json) -> list[str]:
    """Gives the files that a tool call reads or changes."""
    if item["type"] == "fileChange":
        return changed_paths(item)
    reads = [action for action in item.get("commandActions") or [] if action["type"] == "read"]
    return [one["path"] for one in (item, *reads) if one.get("path")]


def changed_paths(item: Json) -> list[str]:
    moved = [change["kind"].get("move_path") for change in item["changes"]]
    return [*(change["path"] for change in item["changes"]), *filter(None, moved)]
