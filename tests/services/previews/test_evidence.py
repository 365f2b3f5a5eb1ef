from pathlib import Path

import pytest

from agentcal_desktop.domain.errors import Conflict, NotFound
from agentcal_desktop.services.git.checkouts import untrusted
from tests.support.contests import add_contest, awaits
from tests.support.repos import commit_file
from tests.support.waiting import reaches, until


def names(engine, task):
    return [(one.name, one.kind, one.is_left_out) for one in engine.evidence.of(task.id)]


async def test_evidence_is_never_committed_and_outlives_the_worktree(engine, bench):
    commit_file(bench.repo, ".gitignore", "dist/\nscreenshots/\n")
    task = await bench.done(
        "touch a; mkdir dist screenshots; touch dist/logo.png dist/index.html; echo old > screenshots/home.png;"
        "cd $AGENTCAL_EVIDENCE; mkdir -p site/parts; touch shot-10.png shot-2.png site/index.html site/parts/x.png"
    )
    expected = [
        ("shot-2.png", "image", False),
        ("shot-10.png", "image", False),
        ("site/index.html", "page", False),
        ("screenshots/home.png", "image", True),
    ]
    assert names(engine, task) == expected
    await bench.merge(task)
    await until(lambda: not Path(task.worktree_path).exists())
    assert names(engine, task) == expected and bench.files() == {"a", ".gitignore"}
    assert engine.evidence.read(task.id, engine.evidence.of(task.id)[-1].id) == b"old\n"


async def test_links_pipes_and_huge_files_are_refused(engine, home, bench, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "note.md").write_text("private")
    task = await bench.done(
        f"cd $AGENTCAL_EVIDENCE; ln -s {outside}/note.md link.md; ln -s {outside} folder; mkfifo pipe.md;"
        "truncate -s 2M huge.md; echo fine > note.md"
    )
    huge, note = engine.evidence.of(task.id)
    assert (huge.name, note.name) == ("huge.md", "note.md")
    with pytest.raises(Conflict, match="too large"):
        engine.evidence.read(task.id, huge.id)
    folder = home.evidence(task.id)
    for path in ("link.md", "folder/note.md", "pipe.md", "../evidence/note.md", str(outside / "note.md")):
        with pytest.raises(OSError):
            untrusted.open_inside(folder, path)

    folder.rename(folder.with_name("moved"))
    folder.symlink_to(outside)
    assert not engine.evidence.of(task.id)
    with pytest.raises(NotFound):
        engine.evidence.read(task.id, note.id)
    await bench.revised(task)
    assert not folder.is_symlink() and (outside / "note.md").exists()


async def test_a_pipeline_shows_the_evidence_of_its_stages(engine, bench):
    leave = "write(os.environ['AGENTCAL_EVIDENCE'] + '/report.md', {!r}); write('a')"
    pipeline = bench.pipeline(leave.format("one"), leave.format("two"))
    await bench.lands_as(pipeline, "ready")
    files = engine.evidence.of(pipeline.id)
    assert [one.stage for one in files] == [stage.title for stage in bench.stages(pipeline)]
    assert [engine.evidence.read(pipeline.id, one.id) for one in files] == [b"one", b"two"]


async def test_a_contest_keeps_all_the_evidence_of_its_pick_after_the_merge(engine, bench):
    commit_file(bench.repo, ".gitignore", "*.png\n")
    contest = add_contest(engine, "touch a home.png $AGENTCAL_EVIDENCE/notes.md", "touch b other.png")
    await engine.contests.pick(contest.id, (await awaits(engine, contest))[0].id)
    contest = await reaches(engine, contest, "completed")
    await bench.merge(contest)
    await until(lambda: not Path(contest.worktree_path).exists())
    assert names(engine, contest) == [("notes.md", "markdown", False), ("home.png", "image", True)]
