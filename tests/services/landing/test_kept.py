"""All that an agent wrote is on its branch or kept, and nothing else is committed."""

import shutil
from pathlib import Path

import pytest

from tests.support.landing import install_hook
from tests.support.repos import commit_file, git, make_repo
from tests.support.waiting import reaches

REFUSES_ENV = "! git diff --cached --name-only | grep env.local"


async def test_an_ignored_product_outlives_the_worktree_and_returns_to_it(bench, repo):
    commit_file(repo, ".gitignore", "out/\n__pycache__/\n")
    await bench.change(setup_command="true")
    code = "mkdir out __pycache__; echo Findings > out/report.md; touch __pycache__/a.pyc"
    task = await bench.done(code, "cp out/report.md report.md")
    assert task.landing == "no_changes" and await bench.left_out(task) == {"out/report.md": "ignored"}
    await bench.put_away(task)
    assert (await bench.kept(task, "out/report.md")).read_text() == "Findings\n"
    bench.engine.tasks.restore(task.id)
    assert set(await bench.shown(await bench.revised(task))) == {"report.md"}
    assert await bench.left_out(task) == {"out/report.md": "ignored"}


@pytest.mark.parametrize(
    "then",
    [
        ":",
        "git add .; git commit -qm Start",
        "git add .; git commit -qm S; cd ..; git add .; git commit -qm L",
    ],
)
async def test_the_files_of_a_nested_repository_are_delivered(bench, then):
    task = await bench.done(f"mkdir web; cd web; git init -q; echo hi > index.html; {then}")
    await bench.merge(task)
    assert bench.files() == {"web/index.html"} and await bench.left_out(task) == {"web/.git": "repository"}


@pytest.fixture
def with_submodule(repo, tmp_path):
    library = make_repo(tmp_path / "library")
    git(repo, "-c", "protocol.file.allow=always", "submodule", "-q", "add", str(library), "sub")
    git(repo, "commit", "-qm", "Add the submodule")


@pytest.mark.usefixtures("with_submodule")
async def test_a_submodule_is_there_for_the_agent_and_the_check(bench):
    await bench.change(check_command="cmp sub/README.md copy.md")
    await bench.merge(await bench.done("cp sub/README.md copy.md"))
    assert "copy.md" in bench.files()


@pytest.mark.usefixtures("with_submodule")
@pytest.mark.parametrize("then", [":", "git commit -qam Inside; cd ..; git commit -qam Outside"])
async def test_work_inside_a_submodule_stops_the_task_and_is_kept(bench, engine, then):
    task = await bench.failed(f"cd sub; echo edited > README.md; {then}")
    assert "submodule sub" in task.error
    engine.tasks.archive(task.id)
    await engine.upkeep.clean_up()
    assert Path(task.worktree_path, "sub", "README.md").read_text() == "edited\n"


CLASH = (
    "git checkout -qb side; echo 1 > f; git add f; git commit -qm One; "
    "git checkout -q -; echo 2 > f; git add f; git commit -qm Two"
)


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        (f"{CLASH}; git rebase side || :", "rebase"),
        (f"{CLASH}; git cherry-pick side || :", "cherry-pick"),
        (f"{CLASH}; git merge side || :", "not resolved: f"),
        (f"{CLASH}; git merge side || git add f", "conflict markers in: f"),
        (f"{CLASH}; git merge side || git commit -qam Markers", "conflict markers in: f"),
        (CLASH, "in: side"),
        ("echo 1 > README.md; git stash", "the stash"),
    ],
)
async def test_unfinished_work_is_not_completed(bench, code, complaint):
    assert complaint in (await bench.failed(code)).error


async def test_unfinished_work_goes_back_to_its_agent(bench):
    mends = 'echo "$TOLD" | grep -q side; git merge -q -X theirs --no-edit side'
    await bench.merge(await bench.done(CLASH, mends, max_retries=1))
    assert (bench.repo / "f").read_text() == "1\n"


@pytest.mark.parametrize("leaves", ["git checkout -qb feature", "git checkout -q --detach"])
async def test_work_that_only_went_on_under_another_name_is_delivered(bench, repo, leaves):
    task = await bench.done(f"{leaves}; echo a > a; git add a; git commit -qm A; echo b > b")
    assert bench.files(task.branch) == {"a", "b"} and not git(repo, "branch", "--list", "feature")


@pytest.mark.parametrize(
    ("agents", "users"),
    [("printf '\\0a' > f", b"\0user"), ("rm f", b"edited"), ("echo edited > f", None)],
)
async def test_a_conflict_without_markers_is_not_resolved_by_doing_nothing(
    bench, engine, repo, agents, users
):
    commit_file(repo, "f", "\0first")
    task = await bench.done(agents)
    (repo / "f").write_bytes(users) if users else (repo / "f").unlink()
    git(repo, "commit", "-qam", "The user's")
    await engine.changes.resolve_conflict(task.id)
    assert "not resolved: f" in (await reaches(engine, task, "failed")).error


@pytest.mark.parametrize("commits", [":", "git add -Af; git commit -qm All"])
@pytest.mark.parametrize("setup", ["mkdir node_modules; touch node_modules/a.js", "ln -s /tmp node_modules"])
async def test_what_programs_wrote_and_a_huge_file_are_left_out(bench, setup, commits):
    await bench.change(setup_command=f"{setup}; date > stamp", check_command="touch results.xml")
    task = await bench.done(f"echo a > a.txt; truncate -s 300M dump.bin; {commits}")
    assert bench.history(task.branch) == {"a.txt"}
    left_out = {path.rstrip("/"): reason for path, reason in (await bench.left_out(task)).items()}
    assert left_out == {
        "node_modules": "setup",
        "stamp": "setup",
        "results.xml": "check",
        "dump.bin": "too_large",
    }
    await bench.merge(task)
    await bench.put_away(task)
    assert (await bench.kept(task, "dump.bin")).stat().st_size == 300 << 20


@pytest.mark.parametrize("commits", [":", "git add -A; git commit -qm All --no-verify"])
async def test_what_the_users_hook_refuses_is_not_committed(bench, repo, commits):
    install_hook(repo, "pre-commit", REFUSES_ENV)
    task = await bench.done(f"echo a > a.txt; echo KEY=1 > .env.local; {commits}")
    assert bench.history(task.branch) == {"a.txt"} and await bench.left_out(task) == {".env.local": "hook"}


async def test_hooks_come_from_the_users_checkout_and_never_from_the_branch(bench, repo, tmp_path):
    install_hook(repo, "pre-commit", REFUSES_ENV)
    (repo / "hooks").mkdir()
    (repo / ".git" / "hooks" / "pre-commit").rename(repo / "hooks" / "pre-commit")
    git(repo, "add", "hooks")
    git(repo, "commit", "-qm", "Add the hook")
    git(repo, "config", "core.hooksPath", "hooks")
    task = await bench.done(
        f"printf '#!/bin/sh\\ntouch {tmp_path}/ran\\n' > hooks/pre-commit; touch .env.local"
    )
    assert await bench.left_out(task) == {".env.local": "hook"} and not (tmp_path / "ran").exists()


async def test_an_agent_sees_no_stash_and_changes_no_ref_but_its_own(bench, repo):
    other = await bench.done("echo o > other.txt")
    (repo / "README.md").write_text("The user's unfinished thought")
    git(repo, "stash", "-q")
    git(repo, "branch", "mine")
    git(repo, "tag", "v1")
    git(repo, "pack-refs", "--all")
    before = git(repo, "for-each-ref", "refs/heads", "refs/tags", "refs/stash").splitlines()
    code = f"""test -z "$(git stash list)"; git stash; git stash pop || :; echo a > a; git add a; git commit -qm A
        for name in mine main {other.branch}; do git branch -f $name; done; git tag -d v1"""
    task = await bench.done(code)
    after = git(repo, "for-each-ref", "refs/heads", "refs/tags", "refs/stash").splitlines()
    assert [line for line in after if task.branch not in line] == before
    assert set(await bench.shown(task)) == {"a"}


async def test_deleting_a_task_leaves_the_only_copy_of_a_file(bench, api, repo):
    commit_file(repo, ".gitignore", "*.csv\n")
    task = await bench.done("echo 1 > data.csv")
    await api("DELETE", f"/tasks/{task.id}")
    await bench.engine.upkeep.clean_up()
    assert Path(task.worktree_path, "data.csv").exists()


@pytest.mark.parametrize("commits", [":", "git add -f t; git commit -qm T"])
async def test_a_fixture_that_is_named_like_a_cache_is_the_agents_work(bench, commits):
    task = await bench.done(f"mkdir -p t/node_modules; echo > t/node_modules/a.js; {commits}")
    assert bench.files(task.branch) == {"t/node_modules/a.js"} and await bench.left_out(task) == {}


@pytest.mark.usefixtures("with_submodule")
async def test_a_submodule_that_git_is_told_to_overlook_is_shown_when_it_moves(bench, repo):
    commit_file(repo / "sub", "newer", "")
    git(repo / "sub", "update-ref", "refs/remotes/origin/main", "HEAD")
    git(repo, "add", "sub")
    git(repo, "config", "-f", ".gitmodules", "submodule.sub.ignore", "all")
    git(repo, "commit", "-qam", "Overlook it")
    task = await bench.done("git -C sub checkout -q HEAD^; git -C sub tag old; git add -f sub")
    assert set(await bench.shown(task)) == {"sub"}


async def test_the_users_commit_to_a_failed_tasks_branch_stays(bench, repo):
    task = await bench.failed("echo > a; git add a; git commit -qm A; exit 1")
    shutil.rmtree(task.worktree_path)
    git(repo, "worktree", "prune")
    git(repo, "switch", "-q", task.branch)
    commit_file(repo, "mine", "")
    git(repo, "switch", "-q", "main")
    await bench.revised(task)
    assert bench.files(task.branch) == {"a", "mine"} and not git(repo, "branch", "--list", "*-recovered")


async def test_a_link_into_the_worktree_is_unfinished_work(bench):
    assert "removed: data" in (await bench.failed('ln -s "$PWD/README.md" data')).error
    await bench.done("ln -s README.md data")


async def test_a_rename_that_the_hook_refuses_is_left_out_whole(bench, repo):
    commit_file(repo, "old", "line\n" * 20)
    install_hook(repo, "pre-commit", "! git diff --cached | grep '^+TODO'")
    task = await bench.done("git mv old new; echo TODO >> new; echo > other")
    assert set(await bench.shown(task)) == {"other"} and await bench.left_out(task) == {"new": "hook"}


async def test_a_refused_file_is_kept_when_the_merged_worktree_goes(bench, repo):
    install_hook(repo, "pre-commit", REFUSES_ENV)
    task = await bench.merge(await bench.done("echo > a; echo KEY=1 > .env.local"))
    await bench.put_away(task)
    assert (await bench.kept(task, ".env.local")).read_text() == "KEY=1\n"


async def test_a_worktree_whose_git_was_replaced_is_kept_and_listed(bench):
    task = await bench.revised(await bench.failed("rm -rf .git; git init -q; echo work > a"))
    (name,) = await bench.left_out(task)
    assert (await bench.kept(task, name) / "a").read_text() == "work\n"
