import pytest

from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.support.inputs import AgentInput
from tests.support.agents import add_task, scripted_agent
from tests.support.waiting import reaches


def program(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def desktop(tmp_path, monkeypatch):
    """A bare PATH, and a stand-in login shell whose profile chatters and adds a folder with a stand-in CLI."""
    program(tmp_path / "tools" / "codex", "helper")
    program(tmp_path / "tools" / "helper", "echo found")
    shell = program(tmp_path / "shell", f'echo Welcome; export PATH="{tmp_path}/tools"; /usr/bin/env')
    monkeypatch.setenv("SHELL", str(shell))
    monkeypatch.setenv("PATH", str(tmp_path / "bare"))
    monkeypatch.delenv("AGENTCAL_NO_DISCOVERY")


async def types_after_a_start(home):
    engine = Engine(home)
    await engine.start()
    await engine.stop()
    return [agent.type for agent in engine.agents.all()]


async def test_clis_on_the_login_path_are_registered_once_and_run_with_it(desktop, home, engine):
    [codex] = engine.agents.all()
    assert (codex.name, codex.type) == ("Codex", "codex")
    agent = scripted_agent(engine, command=["codex"])
    assert (
        await reaches(engine, add_task(engine, project_id=None, agent_id=agent.id), "completed")
    ).result == "found"
    engine.agents.delete(codex.id)
    await engine.stop()
    assert await types_after_a_start(home) == ["command"]


async def test_discovery_can_be_turned_off(desktop, home, monkeypatch):
    monkeypatch.setenv("AGENTCAL_NO_DISCOVERY", "1")
    assert await types_after_a_start(home) == []


async def test_a_missing_cli_is_offline_with_the_fix(engine, tmp_path):
    engine.environment["PATH"] = str(tmp_path)
    agent = engine.agents.create(AgentInput.parse({"name": "Claude", "type": "claude"}))
    assert agent.status == "offline" and "npm install" in agent.problem
    assert "npm install" in add_task(engine, project_id=None).waiting.detail
