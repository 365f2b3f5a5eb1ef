"""Copies of the database. All of this is slow, and belongs in a worker thread."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from agentcal_desktop.domain.errors import Invalid, NotFound
from agentcal_desktop.domain.upkeep import Backup
from agentcal_desktop.home import Home
from agentcal_desktop.services.instance import Instance
from agentcal_desktop.store import schema

DAILY, BY_HAND = "daily", "manual"
KEPT = 7
_UNFINISHED = "unfinished"


def list_backups(home: Home) -> list[Backup]:
    """The newest first."""
    found = [_record(path) for path in home.backups.glob("*.db") if path.stem != _UNFINISHED]
    return sorted(found, key=lambda backup: (backup.created_at, backup.name), reverse=True)


def make_backup(home: Home, kind: str) -> Backup:
    """Only the newest few of each kind are kept."""
    for leftover in home.backups.glob(f"{_UNFINISHED}.db*"):
        leftover.unlink()
    path = schema.back_up(home, _UNFINISHED).replace(_named(home, kind))
    for old in sorted(home.backups.glob(f"{kind}-*.db"), key=lambda one: (one == path, one))[:-KEPT]:
        old.unlink()
    return _record(path)


def restore(home: Home, backup: str | Path) -> Path | None:
    """Takes a backup's name, or a path. Refuses while an engine runs. Gives where the replaced database now is.

    The queue is left paused, as tasks that have run since the backup are queued in it.
    """
    source = next((path for path in (home.backups / backup, Path(backup)) if path.is_file()), None)
    if source is None:
        raise NotFound(f"There is no backup {backup} in {home.backups}.")
    instance, fresh = Instance(home, "headless"), home.root / "restoring.db"
    instance.acquire()
    try:
        _copy_paused(source, fresh)
        replaced = _keep_database(home)
        fresh.replace(home.database)
        return replaced
    finally:
        for leftover in home.root.glob(f"{fresh.name}*"):
            leftover.unlink()
        instance.release()


def _copy_paused(source: Path, target: Path) -> None:
    try:
        with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(target)) as copy:
            original.backup(copy)
            if (verdict := copy.execute("PRAGMA quick_check").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(verdict)
            (revision,) = copy.execute("SELECT max(version_num) FROM alembic_version").fetchone()
            if not any((schema.MIGRATIONS / "versions").glob(f"{revision}_*.py")):
                raise Invalid(f"{source} was written by a newer AgentCal. Upgrade AgentCal first.")
            chosen = copy.execute("SELECT value FROM setting WHERE key = 'config'").fetchone()
            config = json.dumps(json.loads(chosen[0] if chosen else "{}") | {"paused": True})
            with copy:
                copy.execute("INSERT OR REPLACE INTO setting (key, value) VALUES ('config', ?)", [config])
    except sqlite3.DatabaseError as error:
        raise Invalid(f"{source} is not a sound AgentCal database ({error}). Nothing was changed.") from None


def _keep_database(home: Home) -> Path | None:
    """As files, with its write-ahead log, since it may be too damaged to open."""
    kept = _named(home, "replaced") if home.database.exists() else None
    log, memory = (Path(f"{home.database}-{suffix}") for suffix in ("wal", "shm"))
    if kept:
        home.backups.mkdir(exist_ok=True)
        shutil.copyfile(home.database, kept)
        if log.exists():
            log.replace(f"{kept}-wal")
    log.unlink(missing_ok=True)
    memory.unlink(missing_ok=True)
    return kept


def _named(home: Home, kind: str) -> Path:
    return home.backups / f"{kind}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.db"


def _record(path: Path) -> Backup:
    facts = path.stat()
    created_at = datetime.fromtimestamp(facts.st_mtime, UTC)
    return Backup(name=path.name, path=str(path), size=facts.st_size, created_at=created_at)
