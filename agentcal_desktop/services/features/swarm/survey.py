"""Compares a registry with its last reading. Read-only, so it runs in a worker thread."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from sqlmodel import Session, col, select

from agentcal_desktop.domain.registry import Entry, digest
from agentcal_desktop.domain.states import ACTIVE, TaskKind
from agentcal_desktop.store.swarm_tables import SwarmLinkRow, SwarmSpawnRow
from agentcal_desktop.store.tables import ProjectRow, TaskRow


class Link(NamedTuple):
    project_id: str
    digest: str | None
    superseded: bool


@dataclass(frozen=True, slots=True)
class Change:
    key: str
    entry: Entry | None  # None: the record has left the registry
    digest: str | None
    linked_in: str | None  # the project in which the record is linked
    claimed_by: str | None = None  # the existing task that this record turns out to describe


@dataclass
class Survey:
    changes: list[Change] = field(default_factory=list)
    whole: bool = True  # false: some records must be looked at again


def survey(session: Session, folder: str, entries: list[Entry], read_at: datetime) -> Survey:
    # Several projects may share one swarm, and those that were removed keep their tasks.
    projects = session.exec(select(ProjectRow.id).where(ProjectRow.swarm_dir == folder)).all()
    known = select(SwarmLinkRow.key, SwarmLinkRow.project_id, SwarmLinkRow.digest, SwarmLinkRow.superseded)
    links = {
        key: Link(*rest)
        for key, *rest in session.exec(known.where(col(SwarmLinkRow.project_id).in_(projects)))
    }
    spawns = session.exec(select(SwarmSpawnRow).where(col(SwarmSpawnRow.project_id).in_(projects))).all()
    digests = {entry.key: digest(entry) for entry in entries}
    changed = [
        entry for entry in entries if entry.key not in links or links[entry.key].digest != digests[entry.key]
    ]
    strangers = {
        entry.key: entry for entry in changed if entry.key not in links or links[entry.key].superseded
    }

    claims: dict[str, str] = {}
    if any(spawn.returned_at is None or spawn.returned_at > read_at for spawn in spawns):
        # Until the spawn script has returned, any new record may be the one that it made.
        changed = [entry for entry in changed if entry.key not in strangers]
    else:
        claims = _claims(sorted(spawns, key=lambda spawn: spawn.called_at, reverse=True), entries, strangers)
        if strangers:
            claims = _imported(session, list(projects), strangers) | claims
        changed = [entry for entry in changed if entry.key not in claims]
        changed += [entry for entry in entries if entry.key in claims]

    changed.sort(key=_urgency)
    result = Survey(whole=not spawns)
    for entry in changed:
        link = links.get(entry.key)
        result.changes.append(
            Change(
                entry.key, entry, digests[entry.key], link.project_id if link else None, claims.get(entry.key)
            )
        )
    result.changes += [
        Change(key, None, None, link.project_id)
        for key, link in links.items()
        if link.digest and key not in digests
    ]
    return result


def _urgency(entry: Entry) -> tuple[bool, float]:
    """A sort key: active records first, then the latest. A batch then touches the roll-ups of few days."""
    at = entry.completed_at or entry.updated_at or entry.started_at
    return entry.status not in ACTIVE, -at.timestamp() if at else 0


def _claims(spawns: list[SwarmSpawnRow], entries: list[Entry], strangers: dict[str, Entry]) -> dict[str, str]:
    """Matches each call of the spawn script to the record that it made, trying the surest signs first."""
    signs: list[Callable[[SwarmSpawnRow, Entry], bool]] = [
        lambda spawn, entry: entry.key == spawn.printed.get("id"),
        lambda spawn, entry: entry.key in strangers and _shares_a_name(spawn, entry),
        lambda spawn, entry: entry.key in strangers and _has_its_text(spawn, entry),
        lambda spawn, entry: list(strangers) == [entry.key] and spawn.printed == {} and spawn.succeeded,
    ]
    claims: dict[str, str] = {}
    for sign in signs:
        for spawn in spawns:
            free = (entry for entry in reversed(entries) if entry.key not in claims)
            if spawn.task_id not in claims.values() and (
                own := next((e for e in free if sign(spawn, e)), None)
            ):
                claims[own.key] = spawn.task_id
    return claims


def _shares_a_name(spawn: SwarmSpawnRow, entry: Entry) -> bool:
    names = {spawn.printed.get(name) for name in ("id", "tmux_session", "branch", "worktree_path")} - {None}
    theirs = (entry.key, entry.tmux_session, entry.branch, entry.worktree_path)
    return any(name in names or spawn.task_id[:8] in name for name in filter(None, theirs))


def _has_its_text(spawn: SwarmSpawnRow, entry: Entry) -> bool:
    session = spawn.printed.get("tmux_session")
    if session and entry.tmux_session and session != entry.tmux_session:
        return False
    sent, kept = (" ".join(text.split()) for text in (spawn.text, entry.description or entry.title))
    # Scripts keep the whole text, its first line, or its first few dozen characters.
    return kept in (sent, spawn.text.partition("\n")[0].strip()) or (
        len(kept) >= 30 and sent.startswith(kept)
    )


def _imported(session: Session, projects: list[str], strangers: dict[str, Entry]) -> dict[str, str]:
    """Matches records to imported tasks, which have the swarm's ids but no link."""
    unlinked = (
        select(TaskRow.external_id, TaskRow.id)
        .outerjoin(SwarmLinkRow, col(SwarmLinkRow.task_id) == TaskRow.id)
        .where(col(TaskRow.project_id).in_(projects), col(SwarmLinkRow.key).is_(None))
        .where(TaskRow.kind == TaskKind.SWARM, col(TaskRow.id).not_in(select(SwarmSpawnRow.task_id)))
    )
    return {key: task_id for key, task_id in session.exec(unlinked) if key and key in strangers}
