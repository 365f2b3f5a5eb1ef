"""The merge queue in a process that is killed, and at the mercy of chance."""

from pathlib import Path

import pytest

from agentcal_desktop.domain.errors import NoEngine
from benchmarks.landing_sequences import try_sequences
from tests.support.agents import SCRIPTED, script
from tests.support.landing import install_hook
from tests.support.repos import git
from tests.support.waiting import wait


@pytest.mark.parametrize("seed", [1, 2, 3, 4])
def test_what_lands_in_random_sequences_was_shown_and_checked(tmp_path, seed):
    findings = try_sequences(tmp_path, [seed], steps=12)
    assert not findings.faults, str(findings)
    assert findings.figures["add"]


@pytest.mark.parametrize("moment", ["check", "commit-msg", "before the move", "after the move"])
def test_kill_9_at_each_step_lands_every_task_once(served, repo, tmp_path, moment):
    """The user's `git` is a script here, which kills the engine at one of its commands."""
    call, armed = served.call, tmp_path / "armed"
    kill = f'! [ -f "{armed}" ] || {{ pid=$(cat "{armed}"); rm "{armed}"; kill -9 $pid; }}'
    call("POST", "/agents", {"name": "A", "type": "command", "command": SCRIPTED})
    project = call("POST", "/projects", {"path": str(repo), "merge_method": "squash"})["id"]
    for name in "abc":
        call("POST", "/tasks", {"title": name, "description": script(f"write({name!r})")})
    wait(lambda: len(call("GET", "/tasks", landing="ready")) == 3)
    call("PUT", "/system/config", {"paused": True})
    check = (
        {"check_command": kill, "sandbox": {"enabled": False}}
        if moment == "check"
        else {"check_command": "true"}
    )
    call("PUT", f"/projects/{project}", check)
    install_hook(repo, "commit-msg", kill if moment == "commit-msg" else ":")
    if moment.endswith("move"):
        wrapper = Path.home() / "bin" / "git"
        real = f'{wrapper.resolve()} "$@"'
        on_move = f"{real}; {kill}" if moment == "after the move" else kill
        wrapper.unlink()
        wrapper.write_text(
            f'#!/bin/sh\ncase "$*" in *--ff-only*) [ ! -f "{armed}" ] || {{ {on_move}; exit; }}; esac\nexec {real}'
        )
        wrapper.chmod(0o755)
    armed.write_text(str(served.process.pid))
    ids = [task["id"] for task in call("GET", "/tasks")]
    with pytest.raises(NoEngine):
        call("POST", f"/projects/{project}/merge-queue", {"task_ids": ids})
    served.kill()

    served.start()
    wait(lambda: len(call("GET", "/tasks", landing="merged")) == 3)
    assert sorted(git(repo, "log", "--format=%s", "main").splitlines()[:-1]) == ["a", "b", "c"]
    assert git(repo, "status", "--porcelain") == ""
