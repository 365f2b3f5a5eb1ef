from pathlib import Path

from agentcal_desktop.services.features.previews import teardown
from tests.support.contests import add_contest, awaits
from tests.support.previews import ended, printed
from tests.support.repos import commit_file
from tests.support.waiting import log_text, reaches, until


async def test_it_is_confined_sees_left_out_files_and_cannot_lose_them(engine, bench, tmp_path):
    commit_file(bench.repo, ".gitignore", "*.env\n")
    outside = tmp_path / "outside"
    await bench.change(
        teardown_command=f"cp db.env {bench.signals}/$AGENTCAL_TASK_ID; rm db.env; touch {outside}; exit 7"
    )
    task = await bench.done("touch a; echo name > db.env")
    await bench.merge(task)
    await until(lambda: not Path(task.worktree_path).exists())

    assert (bench.signals / task.id).read_text() == (await bench.kept(task, "db.env")).read_text() == "name\n"
    assert "The teardown command exited with code 7." in log_text(engine, task) and not outside.exists()


async def test_one_that_hangs_holds_up_neither_the_discard_nor_the_removal(engine, bench, monkeypatch):
    monkeypatch.setattr(teardown, "SECONDS", 0.5)
    await bench.change(teardown_command="sleep 600")
    task = await bench.done("touch a")
    assert (await engine.discards.discard(task.id)).landing == "discarded" and Path(
        task.worktree_path
    ).exists()
    await until(lambda: not Path(task.worktree_path).exists())
    assert "did not finish" in log_text(engine, task)


async def test_a_folder_that_must_stay_is_not_torn_down(engine, bench):
    await bench.change(teardown_command=f"touch {bench.signals}/ran")
    task = await bench.done("touch a")
    Path(task.worktree_path, "mine").touch()
    engine.tasks.archive(task.id)
    assert (await engine.upkeep.clean_up()).folders_kept == 1 and not (bench.signals / "ran").exists()


async def test_a_picked_attempts_folder_keeps_the_id_with_which_it_was_set_up(engine, bench):
    made = f"{bench.signals}/db-$AGENTCAL_TASK_ID"
    await bench.change(setup_command=f"touch {made}", run_command=f"ls {made}", teardown_command=f"rm {made}")
    contest = add_contest(engine, "touch a", "touch b")
    await engine.contests.pick(contest.id, (await awaits(engine, contest))[0].id)
    contest = await reaches(engine, contest, "completed")
    await engine.previews.run_task(contest.id)
    assert (await ended(engine, contest.id)).state == "ended", printed(engine, contest.id)

    await bench.merge(contest)
    await until(lambda: not list(Path(contest.worktree_path).parent.iterdir()))
    assert not list(bench.signals.glob("db-*"))


async def test_a_deleted_task_is_torn_down(engine, bench):
    await bench.change(teardown_command=f"touch {bench.signals}/$AGENTCAL_TASK_ID")
    task = await bench.done("touch a")
    await engine.tasks.delete(task.id)
    await until(lambda: not Path(task.worktree_path).exists())
    assert (bench.signals / task.id).exists()
