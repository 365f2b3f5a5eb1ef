"""Codex's requests for permission, in AgentCal's terms."""

from agentcal_desktop.domain.logs import Tool
from agentcal_desktop.domain.text import Text, joined
from agentcal_desktop.runner.drivers.calls import in_words, mcp_tool
from agentcal_desktop.runner.drivers.codex_items import script_of
from agentcal_desktop.runner.drivers.codex_settings import is_sandboxed
from agentcal_desktop.runner.drivers.conversation import Json
from agentcal_desktop.runner.drivers.permissions import (
    Wish,
    host_need,
    in_workspace,
    on_allow_list,
    only_reads,
)
from agentcal_desktop.runner.protocol import Spec


def command_wish(spec: Spec, request: Json, sandbox_works: bool) -> Wish:
    command, reason = script_of(request.get("command") or ""), request.get("reason")
    if network := request.get("networkApprovalContext"):
        host = network["host"]
        return Wish(
            Tool.OTHER,
            Text("the network, to reach {host}", host=host),
            False,
            reason,
            wording=Text("Reach {host}", host=host),
            need=host_need(host),
        )
    if is_sandboxed(spec, sandbox_works):
        reason = joined(
            "\n",
            [
                Text("It would run outside the sandbox."),
                reason and Text("Codex says: {reason}", reason=reason),
            ],
        )
    if not in_workspace(spec, [request.get("cwd") or "."]):
        return Wish(
            Tool.RUN, Text("{command} (in {folder})", command=command, folder=request["cwd"]), False, reason
        )
    if only_reads(spec, command):
        return Wish(Tool.READ, command, True)
    # Once approved, a command may leave the sandbox; so under one, none is routine.
    return Wish(Tool.RUN, command, not sandbox_works and on_allow_list(spec, command), reason)


def mcp_wish(request: Json) -> Wish:
    server, about = request["serverName"], request.get("_meta") or {}
    like = f"{server}: {request.get('message')}"
    subject = mcp_tool(server, about["tool_name"]) if about.get("tool_name") else like
    return Wish(
        Tool.OTHER, in_words(subject, about.get("tool_params") or request.get("url")), False, like=like
    )
