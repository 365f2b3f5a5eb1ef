"""Skills: folders with a SKILL.md, in the format that the agent CLIs read."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Skill:
    name: str
    description: str
    path: str
    source: str | None = None  # None: it was put in the library by hand
    commit: str | None = None
    installed_at: datetime | None = None
    problem: str | None = None  # why it is offered to no agent


@dataclass(frozen=True, slots=True, kw_only=True)
class SkillFile:
    path: str
    size: int
    executable: bool
    text: str | None  # None: it is not text


@dataclass(frozen=True, slots=True, kw_only=True)
class SkillPreview:
    id: str  # installs exactly these files
    name: str
    description: str
    source: str
    commit: str | None
    files: list[SkillFile]
    runs_by_itself: bool  # it has hooks or inline commands, or grants itself tools
    name_is_taken: bool
