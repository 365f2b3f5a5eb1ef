import asyncio
import os
import shutil
import socket
import sqlite3
from contextlib import closing

import pytest

from agentcal_desktop.domain.config import Config
from agentcal_desktop.home import Home
from agentcal_desktop.services.support.inputs import AgentInput, ConfigInput
from tests.support.agents import SCRIPTED, add_project


def examined(cli, **options):
    return {check["name"]: check for check in cli.json("doctor", **options)}


def program(path, lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{lines}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def stored(idle_engine):
    """Its port is any free one, so that nothing here touches the default."""
    idle_engine.settings.update(ConfigInput.parse({"port": 0}))
    return idle_engine


def test_a_running_engine_is_found(cli, running):
    checks = examined(cli)
    assert [checks[name]["status"] for name in ("git", "Script", "port", "database")] == ["ok"] * 4
    assert "The engine answers" in cli("doctor").stdout


def test_each_fault_comes_with_its_fix(cli, stored, tmp_path, monkeypatch):
    broken = program(tmp_path / "broken", "echo 'cannot find module' >&2; exit 1")
    stored.agents.create(AgentInput.parse({"name": "Broken", "type": "codex", "command": [str(broken)]}))
    stored.agents.create(AgentInput.parse({"name": "Absent", "type": "claude"}))
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        stored.settings.update(ConfigInput.parse({"port": taken.getsockname()[1]}))
        checks = examined(cli, code=1)
    assert "cannot find module" in checks["Broken"]["fix"]
    assert "npm install -g @anthropic-ai/claude-code" in checks["Absent"]["fix"]
    assert "Install git" in checks["git"]["fix"]
    assert "another port" in checks["port"]["fix"]


async def test_a_repository_that_went_is_named(cli, stored, repo):
    await add_project(stored, repo, name="Shop")
    shutil.rmtree(repo)
    assert str(repo) in (await asyncio.to_thread(examined, cli, code=1))["Shop"]["detail"]


def test_discovery_asks_the_login_shell_only_when_allowed(cli, stored, tmp_path, monkeypatch):
    answers = """case "$1" in --version) echo 2.1.0;; *) echo '{"loggedIn": true}';; esac"""
    found = program(tmp_path / "found" / "claude", answers).parent
    asked = tmp_path / "asked"
    monkeypatch.setenv("SHELL", str(program(tmp_path / "shell", f": > {asked}; echo PATH={found}")))
    monkeypatch.setenv("PATH", os.environ["PATH"].split(os.pathsep)[0])  # git alone
    assert "discovery is off" in examined(cli)["agents"]["detail"]
    assert not asked.exists()
    monkeypatch.delenv("AGENTCAL_NO_DISCOVERY")
    claude = examined(cli)["Claude Code"]
    assert claude["status"] == "warning" and "2.1.0" in claude["detail"] and "bubblewrap" in claude["fix"]


def test_a_newer_or_damaged_database_is_reported_and_left_alone(cli, stored, home, monkeypatch):
    monkeypatch.setattr("agentcal_desktop.services.instance.doctor.Config", lambda: Config(port=0))
    stored.store.close()
    with closing(sqlite3.connect(home.database)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    assert examined(cli, code=1)["database"]["fix"] == "Upgrade AgentCal."
    home.database.write_bytes(b"not a database" * 100)
    assert "agentcal restore" in examined(cli, code=1)["database"]["fix"]
    assert home.database.read_bytes() == b"not a database" * 100


def test_a_command_agent_has_full_access_only_if_given_it(cli, stored):
    for name, more in (("Plain", {}), ("Full", {"permissions": "full"})):
        fields = {"name": name, "type": "command", "command": SCRIPTED} | more
        stored.agents.create(AgentInput.parse(fields))
    checks = examined(cli)
    assert "no sandbox" in checks["Plain"]["detail"] and "full access" in checks["Full"]["detail"]


def test_a_home_that_cannot_be_made_is_a_problem(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("agentcal_desktop.services.instance.doctor.Config", lambda: Config(port=0))
    (file := tmp_path / "file").touch()
    assert str(file) in examined(type(cli)(Home(file / "home")), code=1)["disk"]["detail"]
