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
    home.backups.mkdir(exist_ok=True)
    target = home.backups / f"{name}.db"
    with closing(sqlite3.connect(home.database)) as source, closing(sqlite3.connect(target)) as copy:
        source.backup(copy)
    return target


def _stored_revision(home: Home) -> str | None:
    try:
        with closing(sqlite3.connect(home.database)) as database:
            if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchone():
                return None
            return str(database.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0])
    except sqlite3.DatabaseError as error:
        raise Conflict(
            f"{home.database} cannot be read ({error}) and has been left as it is. "
            f"Put a copy from {home.backups} in its place, or move it away to start afresh."
        ) from error
