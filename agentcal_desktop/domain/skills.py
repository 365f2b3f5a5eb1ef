"""Skills: folders with a SKILL.md, in the format that the agent CLIs read."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Skill:
    name: str
    description: str
    path: str
    source: str | None = None  # None: the skill was put in the library by hand
    commit: str | None = None
    installed_at: datetime | None = None
    problem: str | None = None  # why the skill is offered to no agent


@dataclass(frozen=True, slots=True, kw_only=True)
class SkillFile:
    path: str
    size: int
    executable: bool
    text: str | None  # None for a binary file


@dataclass(frozen=True, slots=True, kw_only=True)
class SkillPreview:
    id: str  # installing by this id installs exactly these files
    name: str
    description: str
    source: str
    commit: str | None
    files: list[SkillFile]
    runs_by_itself: bool  # the skill has hooks or inline commands, or grants itself tools
    name_is_taken: bool
