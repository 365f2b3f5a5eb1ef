from pathlib import Path

from agentcal_desktop.services.features.previews import teardown
from tests.support.repos import commit_file
from tests.support.waiting import log_text, until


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
