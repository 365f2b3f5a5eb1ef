"""The commands that a repository's files suggest."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Suggestion:
    base_branch: str  # the branch whose files were read
    tools: list[str]
    setup_command: str | None
    check_command: str | None
    run_command: str | None
