"""The database as a guest sees it. A guest does not hold the home, where an older engine may be at work."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL, create_engine

from agentcal_desktop.home import Home
from agentcal_desktop.store import schema


@contextmanager
def readable_database(home: Home) -> Iterator[Path]:
    """Yields a database in this version's schema: the home's own, or else a temporary migrated copy."""
    exists = home.database.exists()
    if exists and schema.stored_revision(home, read_only=True) == schema.known_revisions()[-1]:
        yield home.database
        return
    with TemporaryDirectory(prefix="agentcal-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, home.database.name)
        if exists:
            with (
                schema.explaining_unreadable(home),
                closing(schema.connect_read_only(home.database)) as source,
                closing(sqlite3.connect(path)) as copy,
            ):
                source.backup(copy)
        engine = create_engine(URL.create("sqlite", database=str(path)))
        try:
            schema.migrate(engine)
        finally:
            engine.dispose()
        yield path
