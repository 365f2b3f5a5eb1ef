"""What a released version stored opens whole. `write_released.py` made each database, and noted what it held."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import AsyncMock

import pytest

HOMES = sorted(Path(__file__).with_name("released").iterdir())


@pytest.fixture(params=HOMES, ids=lambda path: path.name)
def released(request, home):
    shutil.copytree(request.param, home.root, dirs_exist_ok=True)
    return request.param


@pytest.fixture
def engine(released, idle_engine, monkeypatch):
    """It only answers. Started, it would go on with the work, and call hosts that are long gone."""
    monkeypatch.setattr(idle_engine, "start", AsyncMock())
    return idle_engine


def as_far_as(known, now):
    """`now`, without the fields that were added since."""
    if isinstance(known, dict) and isinstance(now, dict):
        return {name: as_far_as(known[name], value) for name, value in now.items() if name in known}
    if isinstance(known, list) and isinstance(now, list) and len(known) == len(now):
        return list(map(as_far_as, known, now))
    return now


async def test_the_api_gives_what_it_gave(released, api):
    for path, known in json.loads((released / "replies.json").read_text("utf-8")).items():
        assert as_far_as(known, await api("GET", path)) == known, path


async def test_it_is_sound_and_takes_new_work(released, api, home):
    await api("POST", "/tasks", {"title": "After the upgrade", "hold": True}, expect=201)
    with closing(sqlite3.connect(home.database)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []
