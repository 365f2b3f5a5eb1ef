"""Brings a database to this version's schema, or refuses it untouched."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Engine

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.home import Home

MIGRATIONS = Path(__file__).parent / "migrations"


def known_revisions() -> list[str]:
    """Gives the migrations' revisions, the oldest first."""
    return sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def bring_up_to_date(home: Home, engine: Engine) -> None:
    """Backs up and migrates an outdated database. Only the holder of the home's lock may call this."""
    stored, newest = stored_revision(home), known_revisions()[-1]
    if stored == newest:
        return
    if stored is not None:
        back_up(home, f"before-{newest}-{datetime.now(UTC):%Y%m%d-%H%M%S}")
    migrate(engine)


def migrate(engine: Engine) -> None:
    from alembic import command, config  # slow to import, and rarely needed

    settings = config.Config()
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with engine.begin() as connection:
        settings.attributes["connection"] = connection
        command.upgrade(settings, "head")


def back_up(home: Home, name: str) -> Path:
    """Backs up the database. An unfinished or damaged copy is deleted, or it would push a sound backup out."""
    home.backups.mkdir(exist_ok=True)
    target = home.backups / f"{name}.db"
    try:
        with closing(connect_read_only(home.database)) as source, closing(sqlite3.connect(target)) as copy:
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # one file, which can be read from anywhere
            if (verdict := copy.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                damage = sqlite3.DatabaseError(verdict)
                damage.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
                raise damage
    except BaseException:
        target.unlink(missing_ok=True)
        raise
    return target


def connect_read_only(path: Path) -> sqlite3.Connection:
    """Opens a read-only connection, which does not fold the write-ahead log into the file when it closes."""
    # SQLite creates the write-ahead log's files even to read. In an unwritable folder with no log, the
    # database file is complete, and is opened as immutable.
    is_sealed = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    uri = f"{path.absolute().as_uri()}?mode=ro{'&immutable=1' if is_sealed else ''}"
    return sqlite3.connect(uri, uri=True, check_same_thread=False)


def stored_revision(home: Home, *, read_only: bool = False) -> str | None:
    """Gives the database's revision, or None if it has no schema yet. Refuses a newer version's database."""
    connect = connect_read_only if read_only else sqlite3.connect
    with explaining_unreadable(home), closing(connect(home.database)) as database:
        if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchone():
            return None
        stored = str(database.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0])
    if stored not in known_revisions():
        raise Conflict(
            "{database} was written by a newer AgentCal and has been left as it is. Upgrade AgentCal.",
            database=home.database,
        )
    return stored


@contextmanager
def explaining_unreadable(home: Home) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise Conflict(
            "{database} cannot be opened ({error}). See that the disk has room, that the file may be "
            "written, and that no other program has it open.",
            database=home.database,
            error=error,
        ) from error
    except sqlite3.DatabaseError as error:
        raise Conflict(
            "{database} is damaged ({error}) and has been left as it is. "
            'Run "agentcal restore" to go back to a backup, or move it away to start afresh.',
            database=home.database,
            error=error,
        ) from error
