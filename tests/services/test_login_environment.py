"""Stand-in login shells, and real ones with a throw-away home."""

import os
import shutil
from pathlib import Path

import pytest

from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.support import environment
from tests.support.agents import add_project, add_task, scripted_agent
from tests.support.waiting import reaches

AWKWARD = "one\nPATH=/not/a/variable\n\nlast='中'"


def stand_in(folder, profile):
    """Runs the profile, then the command, and says goodbye."""
    shell = folder / "shell"
    shell.write_text(f'#!/bin/sh\n{profile}\nfor command; do :; done\neval "$command"\nprintf BYE=now\n')
    shell.chmod(0o755)
    return str(shell)


async def with_login(**variables):
    variables = {"PATH": "/bin:/usr/bin", "HOME": os.environ["HOME"]} | variables
    await environment.add_login_environment(variables)
    return variables


async def test_set_up_agents_and_checks_have_what_the_profile_sets(home, repo, tmp_path, monkeypatch):
    (tmp_path / "json.py").write_text("raise SystemExit('A module of the user stood in for our own.')")
    profile = f"""printf 'Welcome\\nNOISE=1\\nno line end'
export JAVA_HOME=/opt/java AWKWARD="{AWKWARD}" PYTHONPATH={tmp_path} PATH={tmp_path}/tools
export GIT_DIR=/elsewhere AGENTCAL_HOME=/elsewhere AGENTCAL_TASK_ID=other"""
    monkeypatch.setenv("SHELL", stand_in(tmp_path, profile))
    monkeypatch.setattr(environment, "discovery_allowed", lambda: True)
    monkeypatch.setattr("agentcal_desktop.services.core.register_found_clis", lambda *_: None)
    engine = Engine(home)
    await engine.start()
    try:
        assert (
            not {"NOISE", "BYE", "GIT_DIR", "AGENTCAL_HOME", "AGENTCAL_TASK_ID"} & engine.environment.keys()
        )
        has_java = 'test "$JAVA_HOME" = /opt/java'
        await add_project(engine, repo, setup_command=has_java, check_command=has_java)
        scripted_agent(engine, command=["sh", "-c", 'touch made; echo "$PYTHONPATH $AWKWARD"'])
        task = await reaches(engine, add_task(engine), "completed")
        assert (task.result, task.checks_passed) == (f"{tmp_path} {AWKWARD}", True)
    finally:
        await engine.stop()


async def test_the_profile_wins_on_the_desktop_and_the_command_line_in_a_terminal(tmp_path):
    shell = stand_in(tmp_path, "export CODEX_HOME=/profile NEW=1; unset OLD")
    given = {"SHELL": shell, "CODEX_HOME": "/given", "OLD": "1"}
    desktop, terminal = await with_login(**given), await with_login(**given, TERM="xterm")
    assert [desktop.get(name) for name in ("CODEX_HOME", "NEW", "OLD")] == ["/profile", "1", None]
    assert [terminal.get(name) for name in ("CODEX_HOME", "NEW", "OLD")] == ["/given", "1", "1"]


async def test_a_profile_that_hangs_or_fails_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(environment, "_PATIENCE_SECONDS", 1)
    hangs = stand_in(tmp_path, 'export NEW=1; [ "$1" = -i ] && exec sleep 60')
    assert (await with_login(SHELL=hangs))["NEW"] == "1"
    for shell in (stand_in(tmp_path, "echo NEW=1; exit 1"), str(tmp_path / "missing")):
        assert (await with_login(SHELL=shell, OLD="1")).keys() == {"PATH", "HOME", "SHELL", "OLD"}


@pytest.mark.parametrize(
    ("shell", "profile", "text"),
    [
        ("bash", ".bash_profile", "export TWO='a\nb'"),
        ("zsh", ".zshrc", "export TWO='a\nb'"),
        ("fish", ".config/fish/config.fish", "set -gx TWO 'a\nb'"),
        ("tcsh", ".tcshrc", "setenv TWO 'a\\\nb'"),
    ],
)
async def test_real_shells(shell, profile, text):
    if not (program := shutil.which(shell)):
        pytest.skip(f"{shell} is not installed")
    path = Path.home() / profile
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"echo -n Welcome\n{text}\n")
    assert (await with_login(SHELL=program))["TWO"] == "a\nb"
