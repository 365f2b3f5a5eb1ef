"""Repositories as people have them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.services.features.schedules.inputs import ScheduleInput
from tests.support.agents import script
from tests.support.landing import install_hook
from tests.support.repos import commit_file, git
from tests.support.waiting import reaches, until


def needs(program):
    is_absent = not (shutil.which(program) or os.environ.get("AGENTCAL_REQUIRE_TOOLS"))
    return pytest.mark.skipif(is_absent, reason=f"{program} is not installed")


@needs("git-crypt")
async def test_an_unlocked_git_crypt_repository(bench, repo):
    git(repo, "crypt", "init")
    commit_file(repo, ".gitattributes", "*.key filter=git-crypt diff=git-crypt\n")
    commit_file(repo, "a.key", "plain\n")
    await bench.change(check_command="grep -q plain a.key b.key")
    await bench.merge(await bench.done("cp a.key b.key"))
    stored = subprocess.check_output(["git", "-C", repo, "cat-file", "blob", "main:b.key"])
    assert stored.startswith(b"\0GITCRYPT") and (repo / "b.key").read_text() == "plain\n"


@needs("git-lfs")
async def test_a_large_file_that_git_lfs_tracks_is_delivered(bench, repo):
    git(repo, "lfs", "install", "--local")
    commit_file(repo, ".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n")
    await bench.change(check_command="test $(wc -c < model.bin) -gt 1000")
    await bench.merge(await bench.done("truncate -s 51M model.bin"))
    assert (repo / "model.bin").stat().st_size == 51 << 20
    assert git(repo, "cat-file", "blob", "main:model.bin").startswith("version ")


async def test_a_sparse_checkout_and_a_new_file_outside_it(bench, repo):
    for folder in ("app", "docs"):
        (repo / folder).mkdir()
        commit_file(repo, f"{folder}/a", "1")
    git(repo, "sparse-checkout", "set", "app")
    await bench.change(check_command="test -f other/new")
    await bench.merge(await bench.done("mkdir other; echo > other/new"))
    assert bench.files() == {"app/a", "docs/a", "other/new"}


async def test_a_branch_named_agentcal(bench, repo):
    git(repo, "branch", "agentcal")
    await bench.merge(await bench.done("echo > a"))
    assert bench.files() == {"a"}


async def test_the_top_folder_of_a_bare_layout(bench, repo, tmp_path):
    top = tmp_path / "top"
    git(tmp_path, "clone", "-q", "--bare", str(repo), str(top / ".bare"))
    (top / ".git").write_text("gitdir: ./.bare\n")
    git(top, "worktree", "add", "-q", "main")
    (top / "main" / ".env").write_text("KEY=1")
    await bench.change(path=str(top), copy_files=[".env"], check_command="test -f .env")
    await bench.merge(await bench.done("cp .env a"))
    assert (top / "main" / "a").read_text() == "KEY=1"


@needs("ssh-keygen")
@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
async def test_commits_are_signed_where_the_users_git_would_sign(bench, repo, tmp_path, method):
    key = tmp_path / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    for name, value in {"gpg.format": "ssh", "user.signingKey": str(key), "commit.gpgSign": "true"}.items():
        git(repo, "config", name, value)
    first, task = git(repo, "rev-parse", "main"), await bench.done("echo > a")
    key.rename(tmp_path / "locked")
    with pytest.raises(Conflict, match="could not be signed"):
        await bench.merge(task, method)
    (tmp_path / "locked").rename(key)
    await bench.merge(task, method)
    commits = git(repo, "rev-list", f"{first}..main").split()
    assert commits and all("SSH SIGNATURE" in git(repo, "cat-file", "commit", one) for one in commits)


async def test_a_hook_that_wants_conventional_messages(bench, repo):
    install_hook(repo, "commit-msg", "grep -q '^feat: ' \"$1\" || { echo Begin with feat; exit 1; }")
    task = await bench.done("echo > a", "git add a; git commit -qm 'feat: a'", max_retries=1)
    assert [message.author for message in bench.engine.tasks.messages(task.id)] == ["hook"]
    await bench.merge(task, "squash")
    assert git(repo, "log", "-1", "--format=%s") == "feat: a"


async def test_copied_dependencies_keep_their_links(bench, repo):
    modules = repo / "node_modules"
    (modules / ".bin").mkdir(parents=True)
    (modules / "tool.js").write_text("tool")
    (modules / ".bin" / "tool").symlink_to("../tool.js")
    await bench.change(copy_files=["node_modules"], check_command="test -L node_modules/.bin/tool")
    task = await bench.done("cat node_modules/.bin/tool > a")
    assert set(await bench.shown(task)) == {"a"}
    assert Path(task.worktree_path, "node_modules/.bin/tool").readlink() == Path("../tool.js")


async def test_a_firing_that_changes_nothing_leaves_neither_worktree_nor_branch(bench, engine, repo):
    given = {"name": "Hourly", "cron_expr": "@yearly", "description": script("print('All is well.')")}
    schedule = await engine.schedules.create(ScheduleInput.parse(given))
    task = await reaches(engine, engine.schedules.run_now(schedule.id), "completed")
    await until(lambda: not git(repo, "branch", "--list", task.branch))
    assert not Path(task.worktree_path).exists() and bench.now(task).result == "All is well."


async def test_names_with_wide_spaces_or_in_another_encoding(bench, engine, repo):
    git(repo, "branch", "修复\u3000登录")
    task = await bench.done("echo 1 > $(printf 'caf\\351')", "echo 3 > $(printf 'caf\\351')")
    commit_file(repo, name := os.fsdecode(b"caf\xe9"), "2")
    await engine.changes.resolve_conflict(task.id)
    await bench.merge(await reaches(engine, task, "completed"))
    assert (repo / name).read_text() == "3\n"
