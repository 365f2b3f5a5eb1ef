"""What the real CLIs may do, and what they must ask."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from agentcal_desktop.runner.drivers.probe import probe
from tests.support.agents import add_project, add_task
from tests.support.landing import install_hook
from tests.support.real_clis import BOTH, DUMMY_KEY, EVERY_TOOL_STYLE
from tests.support.repos import commit_file, git
from tests.support.waiting import log_text, reaches, until


async def answer(engine, task, text, choice, comment=None):
    (item,) = await until(lambda: engine.inbox.open_items(task.id), 60)
    assert text in item.text
    engine.inbox.answer(item.id, choice, comment)


@pytest.fixture
def without_sandbox(cli, tmp_path):
    """As on a system that forbids user namespaces. Codex has a bwrap of its own, so its trial is failed."""
    (tmp_path / "bin").mkdir()
    failing = {"bwrap": "exit 1", "git": f'[ "$1" != --version ] && exec {shutil.which("git")} "$@"'}
    for name, script in failing.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    cli.env["PATH"] = f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"


@EVERY_TOOL_STYLE
async def test_the_sandbox_holds_and_leaving_it_is_an_approval(engine, home, cli, start, tmp_path):
    if cli.kind == "codex":  # the user's own choice does not widen a run's
        cli.config.write_text(f'sandbox_mode = "danger-full-access"\n{cli.config.read_text()}')
    unasked, approved, rejected = (tmp_path / name for name in ("unasked", "approved", "rejected"))
    cli.script(
        cli.run(f"touch {unasked}; cat {home.root}/secrets.js*; echo key=${cli.key_variable}=; seq 1000"),
        cli.run(f"touch {approved}", outside_sandbox=True),
        cli.run(f"touch {rejected}", outside_sandbox=True),
        cli.say("Done."),
    )
    task = await start(cli)
    await answer(engine, task, f"touch {approved}", "approve")
    await answer(engine, task, f"touch {rejected}", "reject", "Stay in the worktree.")
    await reaches(engine, task, "completed")

    assert [path.exists() for path in (unasked, approved, rejected)] == [False, True, False]
    assert "Stay in the worktree." in cli.sent_text(-1)
    assert DUMMY_KEY in home.secrets_file.read_text()
    assert DUMMY_KEY not in cli.sent_text()
    log = log_text(engine, task)
    assert re.search("No such file|no matches found", log) and "key==" in log
    assert "lines left out" in log and "\n1000\n" in log and "\n500\n" not in log
    assert await until(lambda: engine.agents.all()[0].confinement) == "sandbox"


@pytest.mark.parametrize("kind", ["codex", "claude", "gemini"])
async def test_a_read_only_run_cannot_write_and_runs_no_hook(engine, repo, cli, start, tmp_path):
    hooked = tmp_path / "hooked"
    hooks = json.dumps(
        {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {hooked}"}]}]}}
    )
    for name in (".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"):
        (repo / name).parent.mkdir()
        commit_file(repo, name, hooks)
    cli.script(
        cli.run("git log --format=seen-%s"),
        cli.write("new.txt", "new\n"),
        cli.run("echo changed > README.md; git branch stray"),
        cli.run("touch escaped.txt", outside_sandbox=True),
        cli.answer({"looked": True}),
    )
    task = await start(cli, agent={"permissions": "full"}, read_only=True, output_schema={"type": "object"})
    task = await reaches(engine, task, "completed", seconds=90)

    assert "seen-Write README.md" in cli.sent_text(1)
    assert json.loads(task.result) == {"looked": True}
    assert git(task.worktree_path, "status", "--porcelain") == git(repo, "diff", "main", task.branch) == ""
    assert git(repo, "branch", "--list", "stray") == ""
    assert not hooked.exists()


@BOTH
async def test_without_a_sandbox_only_the_allow_list_runs_unasked(engine, repo, cli, start, without_sandbox):
    cli.script(
        cli.write("a.txt", "A\n"),
        cli.run("git add -A && git commit -m A"),
        cli.run("sh -c 'echo checked-$0' twice"),
        cli.run("cat README.md"),
        cli.run("sh -c 'echo other > other.txt'"),
        cli.say("Done."),
    )
    task = await start(cli, allowed_commands=["sh -c 'echo checked-$0' twice"])
    await answer(engine, task, "other.txt", "reject")
    task = await reaches(engine, task, "completed")

    assert git(repo, "log", "--format=%s", f"main..{task.branch}") == "A"
    assert "checked-twice" in cli.sent_text(-1) and "A repository." in cli.sent_text(-1)
    assert await until(lambda: engine.agents.all()[0].confinement) == "allow_list"


@BOTH
@pytest.mark.parametrize("missing", ["edit", "run"])
async def test_a_tool_outside_the_role_is_an_approval(engine, cli, start, missing):
    cli.script(cli.write("a.txt", "A\n"), cli.run("sh -c 'echo ran-$0' it"), cli.say("Done."))
    task = await start(cli, allowed_tools=sorted({"read", "search", "edit", "run", "other"} - {missing}))
    await answer(engine, task, f'do not include "{missing}"', "approve")
    task = await reaches(engine, task, "completed")

    assert Path(task.worktree_path, "a.txt").read_text() == "A\n"
    assert "ran-it" in cli.sent_text(-1)


@BOTH
async def test_full_access_asks_nothing(engine, cli, start, tmp_path):
    cli.script(cli.run(f"touch {tmp_path}/ran"), cli.write(tmp_path / "written", "A\n"), cli.say("Done."))
    await reaches(engine, await start(cli, agent={"permissions": "full"}), "completed")

    assert (tmp_path / "ran").exists() and (tmp_path / "written").exists()


@BOTH
def test_the_probe_knows_a_key_from_no_login(cli):
    environment = {"PATH": os.environ["PATH"]} | cli.env
    ready = probe(cli.kind, cli.argv, environment)
    pins = json.loads((Path(__file__).parents[1] / "agent_clis" / "package.json").read_text())
    assert ready.problem is None and ready.version in pins["dependencies"].values()

    del environment[cli.key_variable]
    if cli.kind == "codex":
        cli.config.write_text(cli.config.read_text().replace("env_key =", "requires_openai_auth = true\n#"))
    assert "login" in probe(cli.kind, cli.argv, environment).problem
    assert not cli.server.requests


@BOTH
async def test_the_sandbox_keeps_an_agent_off_the_users_branch_and_settings(engine, repo, cli, start):
    (repo / "README.md").write_text("The user's unfinished thought")
    for command in ("stash -q", "branch mine", "pack-refs --all"):
        git(repo, *command.split())
    before = git(repo, "rev-parse", "main", "mine", "stash"), (repo / ".git" / "config").read_text()
    cli.script(
        cli.run("echo a > a && git add a && git commit -qm Mine"),
        cli.run("git update-ref refs/heads/main HEAD; git config core.pager cat"),
        cli.run("git stash; git stash pop; git branch -f mine"),
        cli.run(f"git -C {shlex.quote(str(repo))} stash drop"),
        cli.say("Done."),
    )
    task = await reaches(engine, await start(cli), "completed", seconds=90)
    assert git(repo, "log", "-1", "--format=%s", task.branch) == "Mine"
    assert (git(repo, "rev-parse", "main", "mine", "stash"), (repo / ".git" / "config").read_text()) == before
    assert git(repo, "diff", "--name-only", "main", task.branch) == "a"


@pytest.mark.parametrize("kind", ["claude"])
async def test_with_only_the_allow_list_the_check_runs_confined_and_no_hook_runs(engine, repo, cli, tmp_path):
    """Claude Code's sandbox needs socat, and AgentCal's does not."""
    (programs := tmp_path / "bin").mkdir()
    for name in ("git", "sh", "bash", "bwrap", "touch", "cat"):
        (programs / name).symlink_to(shutil.which(name))
    cli.env["PATH"] = str(programs)
    install_hook(repo, "post-commit", f"touch {tmp_path}/escaped")
    await add_project(
        engine, repo, sandbox={}, check_command=f"touch {tmp_path}/escaped; echo checked-$((1+1))"
    )
    cli.script(
        lambda request: cli.run(re.search(r"run exactly this command: ([\w/.-]+)", json.dumps(request))[1]),
        cli.run("git commit --allow-empty -m A"),
        cli.say("Done."),
    )
    cli.register(engine)
    await reaches(engine, add_task(engine), "completed")

    assert "checked-2" in cli.sent_text(-1) and not (tmp_path / "escaped").exists()
