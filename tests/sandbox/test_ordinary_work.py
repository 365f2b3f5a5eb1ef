"""Set-ups that people have, which must work confined."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from agentcal_desktop.services.git.checkouts.committing import Request
from agentcal_desktop.services.support.inputs import ProjectInput
from tests.support.agents import add_project, add_task
from tests.support.confined import WORK, in_home, question, tree_of
from tests.support.landing import install_hook
from tests.support.repos import commit_file, commit_files, git, make_repo
from tests.support.waiting import log_text, reaches


async def test_a_hook_that_is_a_link_into_the_home_folder_runs(engine, repo, begin):
    script = in_home("dotfiles/pre-commit", "#!/bin/sh\n! git diff --cached --name-only | grep leak\n")
    (repo / ".git/hooks/pre-commit").symlink_to(script)
    task = await reaches(engine, await begin(f"{WORK}; write('leak.txt')"), "completed")
    assert git(repo, "ls-tree", "--name-only", task.branch).split() == ["README.md", "work.txt"]


async def test_tools_from_pip_user_from_a_current_link_and_from_a_whole_kit_work(engine, begin):
    site = subprocess.run(
        ["python3", "-m", "site", "--user-site"], capture_output=True, text=True
    ).stdout.strip()
    in_home(f"{site}/from_pip.py")
    from_pip = in_home(".local/bin/from_pip", "#!/usr/bin/python3\nimport from_pip\n")
    (current := in_home("opt/tool/1.2/bin/tool", "#!/bin/sh\n").parents[2] / "current").symlink_to("1.2")
    Path(os.environ["HOME"], "bin/tool").symlink_to(current / "bin/tool")
    kit = in_home(
        "sdk/go/bin/kit", f"#!/bin/sh\ncat {in_home('sdk/go/src/source')} {in_home('sdk/go/go.env')}"
    )
    engine.environment["PATH"] += f":{from_pip.parent}:{kit.parent}"
    task = await reaches(engine, await begin(check_command="from_pip && tool && kit"), "completed")
    assert task.retry_count == 0


async def test_a_sparse_partial_clone_is_checked_whole(engine, begin, tmp_path):
    commit_files(origin := make_repo(tmp_path / "origin"), {"far/a.txt": "a"})
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", "--sparse", f"file://{origin}", "clone")
    project = await add_project(engine, tmp_path / "clone", sandbox={}, check_command="cat far/a.txt")
    assert (
        await reaches(engine, add_task(engine, WORK, project_id=project.id), "completed")
    ).retry_count == 0


@pytest.mark.parametrize("script", ["cat ~/data/table", "mkdir -p {home}/.tool"])
async def test_a_folder_that_is_allowed_for_a_hook_is_there_at_once(engine, repo, begin, script):
    in_home("data/table", "rows")
    install_hook(repo, "pre-commit", script.format(home=os.environ["HOME"]))
    task = await begin()
    engine.inbox.answer((await question(engine, task)).id, "approve_for_project")
    assert (await reaches(engine, task, "completed")).retry_count == 0


async def test_a_check_that_waits_for_a_blocked_host_asks_when_its_time_is_up(engine, begin, attempts):
    check = f"ls -d /tmp/agentcal-*; until curl -fsS {attempts.host.url}/; do sleep 0.2; done"
    task = await begin(check_command=check, check_timeout_seconds=8)
    assert attempts.host.place in (await question(engine, task)).text
    (gateway,) = set(re.findall(r"/tmp/agentcal-\w+", log_text(engine, task)))
    assert engine.tasks.get(task.id).retry_count == 0 and not Path(gateway).exists()


async def test_an_older_worktree_follows_a_new_cache_and_keeps_what_was_installed(engine, begin):
    task = await reaches(engine, await begin(setup_command="touch ~/installed"), "completed")
    await engine.projects.update(task.project_id, ProjectInput.parse({"setup_command": "true"}))
    inside = await engine.workspaces.folders.inside(tree_of(engine, task))
    assert not (
        await inside.run_as_hook("pre-commit", ["sh", "-c", "mkdir ~/.cache/a && cat ~/installed"])
    ).code


@pytest.mark.parametrize("theirs", ["other.txt", "work.txt"])
async def test_a_rebase_leaves_nothing_half_done(engine, repo, begin, theirs):
    in_home(".gitconfig", "[rerere]\nenabled = true\n")
    tree = tree_of(engine, await reaches(engine, await begin(), "completed"))
    commit_file(repo, theirs, "other")
    onto = git(repo, "rev-parse", "HEAD")
    taken = await engine.workspaces.folders.merge_commit(tree, onto, Request(message="Save"), True, ())
    assert taken.conflicts == [theirs] * (theirs == "work.txt")
    assert not (tree.git_folder / "CHERRY_PICK_HEAD").exists()
