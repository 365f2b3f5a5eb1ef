"""What an import did."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportReport:
    imported: int
    held: int
    skipped: int  # tasks whose id exists already, which stay as they are
    notes: list[str]
