"""What agents are told so that the person need not say it twice."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

LONGEST_ENTRY = 100_000
_LONGEST_SUMMARY = 600


class Layer(StrEnum):
    TASK = "task"
    PROJECT = "project"
    LONG_TERM = "long_term"


class MemoryKind(StrEnum):
    SUMMARY = "summary"  # of one run
    PROJECT = "project"
    PREFERENCE = "preference"
    LESSON = "lesson"

    @property
    def layer(self) -> Layer:
        return {MemoryKind.SUMMARY: Layer.TASK, MemoryKind.PROJECT: Layer.PROJECT}.get(self, Layer.LONG_TERM)


class Origin(StrEnum):
    PERSON = "person"
    FILE = "file"  # written outside the app
    RUN = "run"
    AGENT = "agent"
    STATED = "stated"  # an agent took it from the person's own words
    EVIDENCE = "evidence"  # agents inferred it in two separate tasks
    APPROVED = "approved"
    TIDY = "tidy"


@dataclass(frozen=True, slots=True, kw_only=True)
class MemoryEntry:
    id: str
    kind: MemoryKind
    text: str
    enabled: bool
    origin: Origin
    updated_at: datetime
    project_id: str | None = None
    role: str | None = None  # a lesson with one goes to that role alone
    task_id: str | None = None  # where it came from
    task_title: str | None = None
    evidence: list[str] = field(default_factory=list)
    path: str | None = None  # of a project's Markdown file
    problem: str | None = None  # why that file cannot be used


@dataclass(frozen=True, slots=True)
class UsedEntry:
    """As it was put into a prompt, which for a long entry is only a part."""

    id: str
    kind: MemoryKind
    text: str


@dataclass(frozen=True, slots=True)
class MemoryUse:
    run_number: int
    entries: list[UsedEntry]


def summarize(outcome: str, result: str | None, error: str | None) -> str:
    """An agent leads with its conclusion, and a failure ends with its cause, so both ends are kept."""
    text = (result or "").strip() or f"The run ended: {outcome.replace('_', ' ')}. {error or ''}".strip()
    if len(text) <= _LONGEST_SUMMARY:
        return text
    tail = _LONGEST_SUMMARY // 3
    return f"{text[: _LONGEST_SUMMARY - tail - 3].rstrip()} … {text[-tail:].lstrip()}"
