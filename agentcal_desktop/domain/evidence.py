"""Screenshots and reports that an agent left for the person."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import PurePosixPath

VARIABLE = "AGENTCAL_EVIDENCE"


class EvidenceKind(StrEnum):
    IMAGE = "image"
    MARKDOWN = "markdown"
    TEXT = "text"
    PAGE = "page"  # HTML or SVG, which can hold scripts
    OTHER = "other"

    @classmethod
    def of(cls, name: str) -> "EvidenceKind":
        suffix = PurePosixPath(name).suffix.lower()
        return next((kind for kind, suffixes in _SUFFIXES.items() if suffix in suffixes), cls.OTHER)

    @property
    def largest(self) -> int:
        """The size in bytes above which a file is not read."""
        return 1 << 20 if self in (EvidenceKind.MARKDOWN, EvidenceKind.TEXT) else 20 << 20


_SUFFIXES = {
    EvidenceKind.IMAGE: (".png", ".jpg", ".jpeg", ".gif", ".webp"),
    EvidenceKind.MARKDOWN: (".md", ".markdown"),
    EvidenceKind.TEXT: (".txt", ".log", ".json", ".csv", ".xml", ".diff", ".patch"),
    EvidenceKind.PAGE: (".html", ".htm", ".svg"),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class EvidenceFile:
    id: str
    name: str  # its path in the evidence folder or, if it was left out, in the worktree
    kind: EvidenceKind
    size: int
    modified_at: datetime
    task_id: str  # in a pipeline, the stage that left the file
    stage: str | None = None  # that stage's title
    is_left_out: bool = False

    @property
    def is_too_large(self) -> bool:
        return self.size > self.kind.largest
