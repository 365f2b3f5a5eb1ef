"""Queries tmux. Read-only: the swarm's scripts make every change."""

from collections.abc import Mapping

from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.services.support.programs import run_program


async def sessions(env: Mapping[str, str]) -> set[str]:
    return set(await _ask(env, "list-sessions", "-F", "#{session_name}"))


async def pane(session: str, env: Mapping[str, str]) -> list[str]:
    lines = await _ask(env, "capture-pane", "-p", "-J", "-S", "-1000", "-t", f"={session}:")
    return [line.rstrip() for line in lines if line.strip()]


def attach_command(session: str, socket: str) -> list[str]:
    server = ["-S", socket] if socket else []
    return ["tmux", *server, "attach-session", "-t", f"={session}"]  # without "=", tmux matches by prefix


async def _ask(env: Mapping[str, str], *arguments: str) -> list[str]:
    """Gives tmux's output lines, or none if tmux is not installed or the command fails."""
    try:
        answer = await run_program(["tmux", "-u", *arguments], env, seconds=10)
    except Refusal:
        return []
    return [] if answer.code else answer.text.split("\n")
