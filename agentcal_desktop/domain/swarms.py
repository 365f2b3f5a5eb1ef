"""The commands of a swarm, and how a project's swarm is doing."""

from dataclasses import dataclass
from datetime import datetime

DEFAULTS = {
    "spawn": ["spawn-agent.sh", "{description}", "{agent}"],
    "redirect": ["redirect-agent.sh", "{target}", "{message}"],
    "kill": ["kill-agent.sh", "{target}"],
    "status": ["status.sh"],
    "cleanup": ["cleanup.sh"],
}


def _naming_by(placeholder: str) -> dict[str, list[str]]:
    return {
        action: [part.replace("{target}", placeholder) for part in template]
        for action, template in DEFAULTS.items()
    }


PRESETS = {"automatic": DEFAULTS, "task_id": _naming_by("{id}"), "tmux_session": _naming_by("{session}")}
PLACEHOLDERS = (
    "description",
    "title",
    "prompt_file",
    "agent",
    "id",
    "session",
    "target",
    "branch",
    "message",
    "repo",
    "base_branch",
)


@dataclass(frozen=True, slots=True, kw_only=True)
class SwarmState:
    swarm_dir: str | None
    found: str | None  # a swarm in the repository or the home folder, which the project could use
    commands: dict[str, list[str]]  # those in effect
    presets: dict[str, dict[str, list[str]]]
    read_at: datetime | None
    records: int
    errors: list[str]  # why the registry cannot be read, or else the records that were passed over
