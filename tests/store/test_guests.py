"""A program that does not hold the home leaves its database as it is, whatever its format."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import text
from sqlalchemy.exc import OperationalError

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.home import Home
from agentcal_desktop.services.instance.lock import Instance
from agentcal_desktop.store.database import Store
from agentcal_desktop.views.shell.pages import PAGE_BY_NAME

RELEASED = Path(__file__).with_name("released") / "0001"
# Ends as a crash does, with its write still in the write-ahead log.
CRASHES = """
import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
database.execute("PRAGMA journal_mode = WAL")
database.execute("UPDATE task SET title = 'From the log'")
os._exit(0)
"""
EVERY_PAGE = """
import sys
from pathlib import Path
from agentcal_desktop.app.picture import PAGE_BY_NAME, screenshot
from agentcal_desktop.home import Home
sys.exit(any([screenshot(Home(Path(sys.argv[1])), Path(sys.argv[2], f"{page}.png"), page, None)
              for page in PAGE_BY_NAME]))
"""


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    yield
    assert not list(folder.iterdir())


def older(home):
    """Its agents name programs of another computer, which `doctor` must not look for on this one."""
    shutil.copytree(RELEASED, home.root)
    with closing(sqlite3.connect(home.database)) as database, database:
        database.execute("UPDATE agent SET command = ?", [json.dumps([str(home.root / "absent")])])
    return home


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, timeout=100)


def run(home, *arguments, code=0):
    done = python("-m", "agentcal_desktop", "--home", home.root, *arguments)
    assert (done.returncode, done.stderr) == (code, "")
    return done.stdout


def column(home, query):
    with closing(sqlite3.connect(f"{home.database.as_uri()}?mode=ro", uri=True)) as database:
        return [value for (value,) in database.execute(query)]


def state(home):
    log = Path(f"{home.database}-wal")
    return (
        column(home, "SELECT version_num FROM alembic_version"),
        home.database.read_bytes(),
        log.read_bytes() if log.exists() else b"",
        home.backups.exists(),
    )


def test_an_older_home_is_exported_and_examined_but_not_migrated(home):
    before = state(older(home))
    exported = json.loads(run(home, "export"))
    assert {task["id"] for task in exported} == set(column(home, "SELECT id FROM task"))
    checks = {check["name"]: check for check in json.loads(run(home, "doctor", "--json", code=1))}
    assert checks["database"]["status"] == "warning"
    assert set(column(home, "SELECT name FROM agent WHERE NOT removed")) < checks.keys()
    run(home, "backups")
    assert state(home) == before and before[0] == ["0001"]


def test_a_backup_of_an_older_home_keeps_its_format(home):
    before = state(older(home))
    [backup] = json.loads(run(home, "backups", "--now", "--json"))
    assert state(home)[:3] == before[:3]
    with closing(sqlite3.connect(backup["path"])) as copy:
        assert copy.execute("SELECT version_num FROM alembic_version").fetchall() == [("0001",)]


@pytest.mark.parametrize("found", ["older", "none"])
def test_every_page_is_pictured_without_a_write(home, tmp_path, found):
    before = found == "older" and state(older(home))
    done = python("-c", EVERY_PAGE, home.root, tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert {path.stem for path in tmp_path.glob("*.png")} == set(PAGE_BY_NAME)
    assert (home.root.exists() and state(home)) == before


def test_an_older_demo_is_pictured_as_it_is(home, tmp_path):
    before = state(older(home.demo))
    run(home, "--demo", "screenshot", tmp_path / "out.png")
    assert state(home.demo) == before


def test_a_demo_that_another_engine_holds_is_not_filled(home, tmp_path):
    holder = Instance(home.demo, "window")
    holder.acquire()
    try:
        run(home, "--demo", "screenshot", tmp_path / "out.png")
    finally:
        holder.release()
    assert not home.demo.database.exists()


@pytest.mark.parametrize("is_current", [False, True])
@pytest.mark.parametrize("is_live", [False, True])
def test_the_write_ahead_log_is_read_and_not_folded_in(home, is_current, is_live):
    older(home)
    if is_current:
        Store(home).close()
    python("-c", CRASHES, home.database)
    with closing(sqlite3.connect(home.database, isolation_level=None)) as engine:
        before = state(home)  # first, as closing a file drops this process's locks on it
        if is_live:
            engine.execute("BEGIN IMMEDIATE")
            engine.execute("UPDATE task SET title = 'Not committed'")
        assert {task["title"] for task in json.loads(run(home, "export"))} == {"From the log"}
        assert state(home) == before and before[2]


def test_restoring_from_another_home_leaves_that_one_alone(home, tmp_path):
    other = older(Home(tmp_path / "other"))
    python("-c", CRASHES, other.database)
    before = state(other)
    run(home, "restore", other.database, "--yes")
    assert set(column(home, "SELECT title FROM task")) == {"From the log"}
    assert state(other) == before


@pytest.mark.skipif(sys.platform == "win32" or os.getuid() == 0, reason="It needs a folder it cannot write.")
def test_a_home_that_cannot_be_written_is_exported(home):
    Store(older(home)).close()
    home.root.chmod(0o500)
    try:
        assert json.loads(run(home, "export"))
        assert home.root.stat().st_mode & 0o777 == 0o500
    finally:
        home.root.chmod(0o700)


def test_a_guest_cannot_write(home):
    Store(home).close()
    with closing(Store(home, as_guest=True)) as guest:
        with pytest.raises(Conflict, match="reading only"), guest.write():
            pass
        with pytest.raises(OperationalError, match="readonly"), guest.connect() as connection:
            connection.execute(text("DELETE FROM setting"))


def test_a_guest_refuses_a_newer_database(home):
    with closing(sqlite3.connect(older(home).database)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Conflict, match="newer AgentCal"):
        Store(home, as_guest=True)
