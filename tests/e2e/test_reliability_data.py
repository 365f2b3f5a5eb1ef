"""A damaged database, and the way back from it."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from agentcal_desktop.cli.main import main
from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.runner.folder import RunFolder
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.features.upkeep import backups
from agentcal_desktop.services.support.inputs import ConfigInput
from tests.support.agents import SCRIPTED, add_task, script
from tests.support.faults import damage_table, held_task, outcomes, start_listening
from tests.support.served import AGENTCAL
from tests.support.waiting import log_text, reaches, until, wait


def cli(home, *arguments, code=0, **options):
    result = CliRunner().invoke(
        main, ["--home", str(home.root), *arguments], catch_exceptions=False, **options
    )
    assert result.exit_code == code, result.output
    return result.output


def titles(database):
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return sorted(title for (title,) in connection.execute("SELECT title FROM task"))


def damage_header(home):
    with home.database.open("rb+") as file:
        file.write(b"\xa5" * 100)


@pytest.mark.parametrize(
    ("damage", "command"),
    [
        (damage_header, ["serve"]),
        (lambda home: damage_table(home, "setting"), ["serve"]),
        (lambda home: damage_table(home, "setting"), []),
    ],
    ids=["header", "page", "page, in the window"],
)
async def test_a_damaged_database_is_explained_at_the_start_and_restored(idle_engine, home, damage, command):
    add_task(idle_engine, title="Kept")
    await idle_engine.stop()
    cli(home, "backups", "--now")
    damage(home)
    arguments = [*AGENTCAL, "--home", home.root, *command, "--port", "0"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as app:
        said = next(line for line in app.stderr if not line.startswith(("qt.", "This plugin")))
        app.terminate()
    assert "is damaged" in said and "agentcal restore" in said
    assert "Restored manual-" in cli(home, "restore", input="y\n")
    assert titles(home.database) == ["Kept"]


def test_damage_found_while_running_is_explained_and_work_goes_on_after_a_restore(served, home):
    served.call("POST", "/agents", {"name": "A", "type": "command", "command": SCRIPTED})
    task = served.call(
        "POST", "/tasks", {"title": "Kept", "description": script(""), "hold": True, "project_id": None}
    )
    cli(home, "backups", "--now")
    damage_table(home, "task")
    with pytest.raises(Invalid, match=r"the database is damaged.*agentcal restore"):
        served.call("GET", f"/tasks/{task['id']}")
    with pytest.raises(Invalid, match="the database is damaged"):
        served.call("POST", "/system/backups")
    assert len(list(home.backups.iterdir())) == 1
    assert "malformed" in home.log_file.read_text()
    assert "already running" in cli(home, "restore", "--yes", code=1)
    assert served.stop() == 0
    cli(home, "restore", "--yes")
    served.start()
    served.call("PUT", "/system/config", {"paused": False})
    served.call("POST", f"/tasks/{task['id']}/spawn")
    wait(lambda: served.call("GET", f"/tasks/{task['id']}")["status"] == "completed")


def test_the_write_ahead_log_of_a_crash_goes_with_the_database_that_is_replaced(served, home):
    served.call("POST", "/tasks", {"title": "Before"})
    cli(home, "backups", "--now")
    served.call("POST", "/tasks", {"title": "After"})
    served.kill()
    assert Path(f"{home.database}-wal").stat().st_size
    cli(home, "restore", input="n\n", code=1)
    undo = cli(home, "restore", "--yes").split("To undo this: agentcal ")[1].split()[:2]
    assert titles(home.database) == ["Before"]
    cli(home, *undo, "--yes")
    assert titles(home.database) == ["After", "Before"]


async def test_daily_backups_rotate_and_the_oldest_that_is_kept_can_be_restored(idle_engine, home):
    assert "no backups yet" in cli(home, "backups")
    assert "There is no backup" in cli(home, "restore", "--yes", code=4)
    for day in range(9):
        add_task(idle_engine, title=f"Day {day}")
        os.utime((await idle_engine.upkeep.back_up(kind=backups.DAILY)).path, (day * 86_400,) * 2)
    await idle_engine.stop()
    listed = json.loads(cli(home, "backups", "--json"))
    assert len(listed) == len(list(home.backups.iterdir())) == 7
    assert listed[0]["name"] in cli(home, "backups")
    assert "There is no backup monday" in cli(home, "restore", "monday", code=4)
    cli(home, "restore", listed[-1]["name"], "--yes")
    assert titles(home.database) == ["Day 0", "Day 1", "Day 2"]


@pytest.mark.parametrize("by_hand", [False, True], ids=["restore", "copied by hand"])
async def test_a_run_that_the_backup_does_not_know_is_ended_and_not_taken_for_the_next(
    idle_engine, home, tmp_path, monkeypatch, by_hand
):
    await start_listening(idle_engine, monkeypatch)
    idle_engine.settings.update(ConfigInput.parse({"paused": True}))
    starting = held_task(idle_engine, tmp_path / "go")
    holding = idle_engine.background.spawn("Holding", starting)
    await until(idle_engine.tasks.active)
    backup = await idle_engine.upkeep.back_up()
    idle_engine.settings.update(ConfigInput.parse({"paused": False}))
    task = await holding
    await idle_engine.stop()
    if by_hand:
        Path(backup.path).replace(home.database)
    else:
        assert "1 agent is still running" in cli(home, "restore", "--yes", code=1)
        cli(home, "restore", "--yes", "--stop-agents")
        assert not idle_engine.logs.folder(task.id, 1).is_alive()
    await (engine := Engine(home)).start()
    try:
        engine.settings.update(ConfigInput.parse({"paused": False}))
        forgotten = await until(lambda: next(home.task_folder(task.id).glob("before-restore-*"), None))
        assert not RunFolder(forgotten).is_alive()
        (tmp_path / "go").touch()
        await reaches(engine, task, "completed")
        assert (outcomes(engine, task), log_text(engine, task).split()) == (["succeeded"], ["up", "done"])
    finally:
        await engine.stop()
