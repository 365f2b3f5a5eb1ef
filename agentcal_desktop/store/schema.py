"""Brings a database to this version's schema, or refuses it untouched."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Engine

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.home import Home

MIGRATIONS = Path(__file__).parent / "migrations"


def bring_up_to_date(home: Home, engine: Engine) -> None:
    known = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
    stored = _stored_revision(home)
    if stored == known[-1]:
        return
    if stored is not None:
        if stored not in known:
            raise Conflict(
                f"{home.database} was written by a newer AgentCal and has been left as it is. Upgrade AgentCal."
            )
        back_up(home, f"before-{known[-1]}-{datetime.now(UTC):%Y%m%d-%H%M%S}")

    from alembic import command, config  # slow to import, and rarely needed

    settings = config.Config()
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with engine.begin() as connection:
        settings.attributes["connection"] = connection
        command.upgrade(settings, "head")


def back_up(home: Home, name: str) -> Path:
    """A copy that is unfinished or damaged is not kept: it would push a sound one out."""
    home.backups.mkdir(exist_ok=True)
    target = home.backups / f"{name}.db"
    try:
        with closing(sqlite3.connect(home.database)) as source, closing(sqlite3.connect(target)) as copy:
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


def _stored_revision(home: Home) -> str | None:
    try:
        with closing(sqlite3.connect(home.database)) as database:
            if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchone():
                return None
            return str(database.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0])
    except sqlite3.OperationalError as error:
        raise Conflict(
            f"{home.database} cannot be opened ({error}). See that the disk has room, "
            "that the file may be written, and that no other program has it open."
        ) from error
    except sqlite3.DatabaseError as error:
        raise Conflict(
            f"{home.database} is damaged ({error}) and has been left as it is. "
            'Run "agentcal restore" to go back to a backup, or move it away to start afresh.'
        ) from error
