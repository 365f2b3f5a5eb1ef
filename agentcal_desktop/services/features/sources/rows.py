"""A source's row: what each kind needs, and its record."""

from contextlib import suppress
from dataclasses import fields
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from sqlmodel import Session, col, select

from agentcal_desktop.domain.errors import Conflict, Invalid, NotFound
from agentcal_desktop.domain.sources import Rule, Source, SourceKind
from agentcal_desktop.services.projects.service import project_row
from agentcal_desktop.store.source_tables import SourceRow
from agentcal_desktop.store.tables import ProjectRow

_USUAL_URL: dict[str, str] = {SourceKind.GITHUB: "https://github.com", SourceKind.SENTRY: "https://sentry.io"}
_NEEDS: dict[str, tuple[str, ...]] = {
    SourceKind.GITHUB: ("url", "repository"),
    SourceKind.GITEA: ("url", "repository"),
    SourceKind.SENTRY: ("url", "organization", "project"),
    SourceKind.NOTES: ("folder",),
}
_PLACES = {name for names in _NEEDS.values() for name in names}
_STORED = {field.name for field in fields(Source)} - {"kind", "rule"}
_FIRST_SCAN_AFTER = timedelta(minutes=1)  # time to correct a label before anything is proposed


def source_row(session: Session, source_id: str) -> SourceRow:
    row = session.get(SourceRow, source_id)
    if row is None or session.get_one(ProjectRow, row.project_id).removed:
        raise NotFound("There is no source with the id {source_id}.", source_id=source_id)
    return row


def source_rows(session: Session) -> list[SourceRow]:
    present = select(SourceRow).join(ProjectRow).where(col(ProjectRow.removed).is_(False))
    return list(session.exec(present.order_by(col(SourceRow.created_at))))


def complete(session: Session, row: SourceRow, values: dict[str, Any]) -> None:
    """Applies the given values to the row, and refuses a source that could not be scanned."""
    needs = _NEEDS[row.kind]
    if foreign := [name for name, value in values.items() if value and name in _PLACES - set(needs)]:
        raise Invalid("{foreign}: a {kind} source has none.", foreign=foreign[0], kind=row.kind)
    if values.get("folder") not in (None, row.folder):
        values["folder"] = _folder(values["folder"])
    rule_before = row.rule
    row.sqlmodel_update(values)
    row.url = row.url or _USUAL_URL.get(row.kind)
    if missing := [name for name in needs if not getattr(row, name)]:
        raise Invalid("{missing}: a {kind} source needs this.", missing=missing[0], kind=row.kind)
    if rule_before != row.rule == Rule.SCHEDULE and not project_row(session, row.project_id).agent_hours:
        raise Invalid("rule: the project has no agent hours to place work in. Set them first.")
    if any(other.id != row.id and _identity(other) == _identity(row) for other in source_rows(session)):
        raise Conflict("The project already has this source.")


def site_of(row: SourceRow) -> str:
    parts = urlsplit(row.url or "")
    return f"{parts.scheme}://{parts.netloc}"


def next_scan_at(row: SourceRow) -> datetime | None:
    """Gives the time of the source's next scan. None if it is off, on demand, or a folder, which is watched."""
    if not (row.enabled and row.interval_min) or row.folder:
        return None
    if row.last_scan_at is None:
        return row.created_at + _FIRST_SCAN_AFTER
    if row.limited_until:  # a rate limit cut the scan short; continue as soon as allowed
        return max(row.limited_until, row.last_scan_at + timedelta(minutes=1))
    return row.last_scan_at + timedelta(minutes=row.interval_min)


def source_record(row: SourceRow, *, has_token: bool, scanning: bool) -> Source:
    return Source(
        **row.model_dump(include=_STORED),
        kind=SourceKind(row.kind),
        rule=Rule(row.rule),
        name=row.repository or row.folder or f"{row.organization}/{row.project}",
        has_token=has_token,
        scanning=scanning,
        next_scan_at=next_scan_at(row),
    )


def _identity(row: SourceRow) -> list[object]:
    return [row.project_id, row.kind, set(row.labels), *(getattr(row, name) for name in _NEEDS[row.kind])]


def _folder(given: str) -> str:
    with suppress(OSError, RuntimeError):
        if (folder := Path(given).expanduser()).is_absolute() and folder.is_dir():
            return str(folder.resolve())
    raise Invalid("folder: there is no folder {given}. Give its full path.", given=given)
