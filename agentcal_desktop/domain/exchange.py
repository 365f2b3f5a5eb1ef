"""What an import did."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportReport:
    imported: int
    held: int
    skipped: int  # a task with that id is here already, and stays as it is
    notes: list[str]
