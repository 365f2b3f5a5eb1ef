"""The base moves only to a tree that has passed the check in a clean checkout."""

import asyncio
from pathlib import Path

import pytest

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.queries import TaskQuery
from tests.support.landing import install_hook
from tests.support.repos import commit_file, git
from tests.support.waiting import until

RENAMES = "echo 'def new(): pass' > lib.py"
CALLS = "echo 'import lib; lib.old()' > caller.py"


@pytest.fixture
async def bench(bench, repo):
    commit_file(repo, "lib.py", "def old(): pass\n")
    await bench.checks_imports()
    return bench


async def settled(bench):
    await until(lambda: all(task.landing != "checking" for task in bench.engine.tasks.matching(TaskQuery())))
    return await bench.queue()


async def test_of_two_that_break_only_together_the_second_is_refused(bench, api):
    first, second = await bench.done(RENAMES, title="Rename"), await bench.done(CALLS)
    assert first.checks_passed and second.checks_passed
    await until(lambda: 'together with "Rename"' in (bench.now(second).landing_reason or ""))
    assert bench.now(second).landing == "check_failed"
    await bench.merge(first)
    refusal = await api("POST", f"/tasks/{second.id}/merge", expect=409)
    assert "has no attribute 'old'" in refusal["error"] and "caller.py" not in bench.files()
    await api("POST", f"/tasks/{second.id}/merge", {"force": True})
    assert "caller.py" in bench.files()


async def test_rehearsed_tasks_land_with_no_further_check(bench, api, repo):
    refs = git(repo, "rev-parse", "main")
    tasks = [await bench.done(f"echo 'x = {number}' > m{number}.py") for number in range(3)]
    clash = await bench.done("echo 'x = 9' > m1.py")
    queue = await settled(bench)
    assert queue.checked and [one.landing for one in queue.tasks] == ["ready"] * 3 + ["conflict"]
    assert "conflicts with" in queue.tasks[3].reason and git(repo, "rev-parse", "main") == refs
    before = bench.checks_run
    report = await api("POST", f"/projects/{bench.project.id}/merge-queue")
    assert report == {"merged": [task.id for task in tasks], "refused": []}
    assert bench.checks_run == before and bench.now(clash).landing == "conflict"
    assert len(git(repo, "reflog", "main").splitlines()) == 3  # two commits, and one move


async def test_a_batch_that_fails_lands_without_its_culprit(bench):
    await bench.change(check_command=None)
    codes = [f"echo > m{number}.py" for number in range(6)]
    tasks = [await bench.done(code) for code in (*codes[:2], RENAMES, *codes[2:4], CALLS, *codes[4:])]
    await bench.checks_imports()
    report = await bench.merge_all(*tasks)
    assert [one.id for one in report.refused] == [tasks[5].id] and len(report.merged) == 7
    assert len(bench.files()) == 7 and bench.checks_run <= 9


async def test_a_base_that_fails_by_itself_is_no_tasks_fault(bench, repo):
    task = await bench.done("echo > a.py")
    commit_file(repo, "broken.py", "1 / 0")
    with pytest.raises(Conflict, match="main fails the project's check by itself"):
        await bench.merge(task)
    queue = await bench.queue()
    assert "ZeroDivisionError" in queue.problem and not queue.checked and bench.now(task).landing == "ready"
    mends = await bench.done("rm broken.py")
    assert set((await bench.merge_all(task, mends)).merged) == {task.id, mends.id}


async def test_a_check_that_repairs_a_file_passes_only_the_repaired_commit(bench):
    await bench.checks_imports("sed -i 's/ *$//' *.py")
    task = await bench.done(
        "echo 'x = 1  ' > a.py", 'echo "$TOLD" | grep -q a.py; echo "x = 1" > a.py', max_retries=1
    )
    await bench.merge(task)
    assert (bench.repo / "a.py").read_text() == "x = 1\n"


async def test_a_commit_added_after_the_check_is_checked(bench):
    task = await bench.done("echo > a.py")
    commit_file(Path(task.worktree_path), "late.py", "1 / 0")
    with pytest.raises(Conflict, match="ZeroDivisionError"):
        await bench.merge(task)
    await bench.queue()
    assert bench.files() == {"lib.py"} and not bench.now(task).checks_passed


async def test_work_that_needs_an_ignored_file_goes_back_told_what_was_missing(bench, repo):
    commit_file(repo, ".gitignore", "pkg/\n")
    code = "mkdir pkg; echo X=1 > pkg/h.py; echo 'import pkg.h' > main.py"
    task = await bench.failed(code)
    assert "No module named 'pkg'" in task.error and task.checks_passed is False
    assert (await bench.kept(task, "pkg/h.py")).read_text() == "X=1\n"
    mended = await bench.done(
        code, 'echo "$TOLD" | grep -q "pkg/h.py (ignored)"; git add -f pkg', max_retries=1
    )
    assert "pkg/h.py" in await bench.shown(mended) and await bench.left_out(mended) == {}


async def test_a_clean_checkout_has_the_copies_and_the_set_up_and_nothing_of_the_last_check(bench, repo):
    (repo / ".env").write_text("KEY=1")
    (repo / "untracked").touch()
    is_clean = "test -f .env -a -f built -a ! -e untracked -a ! -e stale || exit 1; touch stale"
    await bench.checks_imports(is_clean, copy_files=[".env"], setup_command="touch built")
    for name in "ab":
        await bench.merge(await bench.done(f"echo > {name}.py"))
    assert bench.files() == {"lib.py", "a.py", "b.py"} and bench.checks_run == 2


async def test_installed_dependencies_stay_warm_until_a_manifest_changes(bench, tmp_path):
    installs = tmp_path / "installs"
    setup = f'case $PWD in */checks/*) [ -d node_modules ] || echo >> "{installs}";; esac; mkdir -p node_modules/a'
    await bench.change(setup_command=f"{setup}; touch node_modules/a/index.js")
    for name, count in (("a.py", 1), ("b.py", 1), ("package.json", 2)):
        await bench.merge(await bench.done(f"echo > {name}"))
        assert len(installs.read_text()) == count


async def test_a_check_that_hangs_is_stopped(bench):
    await bench.checks_imports("[ ! -f hangs ] || sleep 600", check_timeout_seconds=1)
    assert "check" in (await bench.failed("touch hangs")).error


async def test_a_flaky_failure_can_be_checked_again(bench, api, repo, tmp_path):
    await bench.checks_imports(f'[ ! -f a.py -o ! -f "{tmp_path}/flaky" ] || exit 1')
    task = await bench.done("echo > a.py")
    (tmp_path / "flaky").touch()
    commit_file(repo, "b.py", "")
    await api("POST", f"/tasks/{task.id}/merge", expect=409)
    (tmp_path / "flaky").unlink()
    await api("POST", f"/projects/{bench.project.id}/merge-queue/check-again")
    await bench.lands_as(task, "ready")


async def test_a_base_that_moves_during_the_check_is_checked_with_the_work(bench, api, repo, tmp_path):
    task = await bench.done(CALLS)
    await bench.checks_imports(f'touch "{tmp_path}/begun"; until [ -f "{tmp_path}/go" ]; do sleep 0.02; done')
    await api("POST", f"/tasks/{task.id}/merge", {"wait": False}, expect=202)
    await until((tmp_path / "begun").exists)
    commit_file(repo, "lib.py", "def new(): pass\n")
    (tmp_path / "go").touch()
    await bench.lands_as(task, "check_failed")
    assert bench.files() == {"lib.py"}


async def test_a_rehearsal_gives_its_slot_to_an_agent(bench, configure, tmp_path):
    configure(max_concurrent_agents=1)
    begun, held = tmp_path / "begun", tmp_path / "held"
    await bench.checks_imports(
        f'if [ -f a.py -a -f b.py ]; then flock "{held}" sh -c \'touch "{begun}"; sleep 600\'; fi'
    )
    await bench.done("echo > a.py")
    second = await bench.done("echo > b.py")
    await until(begun.exists)
    await bench.done(f"flock {held} true")
    assert bench.now(second).landing == "checking"


async def test_auto_merge_lands_work_and_hands_over_what_fails_together(bench, tmp_path):
    waits = f'until [ -f "{tmp_path}/go" ]; do sleep 0.02; done'
    second = bench.add(f"{CALLS}; {waits}", "sed -i s/old/new/ caller.py")
    third = bench.add(
        f"echo 'def old(): return 1' > lib.py; {waits}", "printf 'def new(): return 1\\n' > lib.py"
    )
    await until(lambda: all(bench.now(task).phase == "agent" for task in (second, third)))
    await bench.change(auto_merge=True)
    await bench.lands_as(bench.add(RENAMES), "merged")
    (tmp_path / "go").touch()
    await asyncio.gather(bench.lands_as(second, "merged"), bench.lands_as(third, "merged"))
    assert (
        "new()" in (bench.repo / "caller.py").read_text()
        and "return 1" in (bench.repo / "lib.py").read_text()
    )


async def test_auto_merge_hands_over_at_most_max_rounds_times(bench, engine, repo):
    clashes = f'date +%N > "{repo}/f"; git -C "{repo}" commit -qam Meanwhile; echo mine > f; git add f'
    commit_file(repo, "f", "first")
    await bench.change(auto_merge=True, max_rounds=2)
    task = bench.add(clashes, clashes)
    await until(lambda: len([run for run in engine.tasks.runs(task.id) if run.agent_id]) == 3)
    await bench.lands_as(task, "conflict")
    await bench.queue()
    assert bench.now(task).status == "completed" and (repo / "f").read_text() != "mine\n"


async def test_force_skips_the_check_but_not_the_users_merge_hook(bench, repo):
    install_hook(repo, "pre-merge-commit", "echo Frozen; exit 1")
    await bench.change(check_command=None)
    with pytest.raises(Conflict, match="Frozen"):
        await bench.merge(await bench.done("echo > a.py"), force=True)


async def test_a_file_that_the_check_repairs_on_the_base_too_is_excused_only_if_untouched(bench, repo):
    commit_file(repo, "untidy.py", "x = 1  \n")
    await bench.checks_imports("sed -i 's/ *$//' *.py")
    await bench.done("echo > a.py")
    assert "rewritten untidy.py" in (await bench.failed("echo 'y = 2  ' >> untidy.py")).error


async def test_what_set_up_made_of_a_deleted_file_does_not_stay_warm(bench):
    await bench.change(setup_command="mkdir -p vendor; cp *.* vendor", check_command="test -f vendor/lib.py")
    await bench.merge(await bench.done("echo > a"))
    await bench.failed("rm lib.py")


async def test_a_copied_file_that_keeps_changing_causes_no_further_check(bench, repo):
    (repo / "dev.db").touch()
    await bench.checks_imports(f'date +%N > "{repo}/dev.db"', copy_files=["dev.db"])
    await bench.merge(await bench.done("echo > a.py"))
    assert bench.checks_run == 1


async def test_a_set_up_outage_is_no_verdict(bench, repo, tmp_path):
    await bench.checks_imports(setup_command=f'test ! -f "{tmp_path}/offline"')
    task = await bench.done("echo > a.py")
    (tmp_path / "offline").touch()
    commit_file(repo, "b.py", "")
    with pytest.raises(Conflict, match="even without this work"):
        await bench.merge(task)
    assert bench.now(task).landing == "ready"
    (tmp_path / "offline").unlink()
    await bench.merge(task)


async def test_a_task_that_fails_on_a_broken_base_says_so(bench, repo):
    commit_file(repo, "broken.py", "1 / 0")
    assert "fails without this work too" in (await bench.failed("echo > a.py")).error


@pytest.mark.parametrize("change", [{"auto_merge": False}, {"delivery": "pull_request"}, None])
async def test_an_automatic_merge_is_withdrawn_with_its_setting(bench, engine, configure, tmp_path, change):
    task = await bench.done("echo > a.py")
    await bench.checks_imports(f'until [ -f "{tmp_path}/go" ]; do sleep 0.02; done', auto_merge=True)
    await until(lambda: engine.merge_queue.is_queued(task.id))
    await bench.change(**change) if change else configure(paused=True)
    (tmp_path / "go").touch()
    await bench.lands_as(task, "ready")
    assert bench.files() == {"lib.py"}


async def test_a_dependency_that_a_set_up_script_no_longer_installs_is_gone(bench, repo):
    commit_file(
        repo, "install.sh", "mkdir -p .venv; for name in $(cat wanted.txt); do touch .venv/$name; done"
    )
    commit_file(repo, "wanted.txt", "a b")
    await bench.change(setup_command="sh install.sh", check_command="test -f .venv/b")
    await bench.merge(await bench.done("echo > a"))
    await bench.failed("echo a > wanted.txt")


@pytest.mark.parametrize("how", ["cancel-merge", "archive"])
async def test_a_merge_that_waits_for_its_check_can_be_taken_back(bench, api, engine, tmp_path, how):
    task = await bench.done("echo > a.py")
    await bench.checks_imports(f'until [ -f "{tmp_path}/go" ]; do sleep 0.02; done')
    merging = asyncio.ensure_future(bench.merge(task))
    await until(lambda: engine.merge_queue.is_queued(task.id))
    engine.tasks.archive(task.id) if how == "archive" else await api("POST", f"/tasks/{task.id}/{how}")
    with pytest.raises(Conflict, match="cancelled"):
        await merging
    (tmp_path / "go").touch()
    await bench.lands_as(task, "ready")
    assert bench.files() == {"lib.py"}


async def test_a_pass_does_not_outlive_a_change_to_copied_settings(bench, api, repo):
    (repo / ".env").write_text("MODE=good")
    await bench.change(copy_files=[".env"], check_command="grep good .env")
    task = await bench.done("echo > a.py")
    (repo / ".env").write_text("MODE=bad")
    await api("POST", f"/tasks/{task.id}/merge", expect=409)
    assert not (repo / "a.py").exists()
