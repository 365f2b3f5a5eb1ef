import pytest

from agentcal_desktop.domain.errors import Conflict
from tests.support.agents import add_project, add_task, scripted_agent
from tests.support.repos import commit_file, git
from tests.support.waiting import reaches


@pytest.fixture(autouse=True)
async def project(engine, repo):
    scripted_agent(engine)
    return await add_project(engine, repo)


async def done(engine, code, **fields):
    return await reaches(engine, add_task(engine, code, **fields), "completed")


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize(("method", "parents"), [("merge", 2), ("squash", 1)])
async def test_a_merge_leaves_uncommitted_edits_byte_for_byte(engine, api, repo, method, parents):
    task = await done(engine, 'write("a.txt", "A")', title="Add A")
    commit_file(repo, "moved.txt", "the base moved on")
    git(repo, "config", "merge.autoStash", "true")
    (repo / "moved.txt").write_bytes(b"staged\r\n")
    git(repo, "add", "moved.txt")
    (repo / "moved.txt").write_bytes(b"and edited again\r\n")
    (repo / "untracked").write_bytes(b"\xff")
    before, status = files_of(repo), git(repo, "status", "--porcelain")

    await api("POST", f"/tasks/{task.id}/merge", {"method": method}, token=False, expect=401)
    merged = (await api("POST", f"/tasks/{task.id}/merge", {"method": method}))["task"]
    assert merged["merged_at"] and files_of(repo) == before | {"a.txt": b"A"}
    assert git(repo, "status", "--porcelain") == status
    assert len(git(repo, "rev-parse", "HEAD^@").split()) == parents
    assert (await api("POST", f"/tasks/{task.id}/merge"))["task"]["merged_at"] == merged["merged_at"]


@pytest.mark.parametrize("mine", ["README.md", "new.txt", "ignored.txt", "folder"])
async def test_overlap_is_refused_by_name_and_nothing_changes(engine, api, repo, mine):
    code = 'os.mkdir("folder")\nfor name in ("README.md", "new.txt", "ignored.txt", "folder/a"): write(name, "A")'
    task = await done(engine, code)
    (repo / ".git" / "info" / "exclude").write_text("ignored.txt")
    (repo / mine).write_text("mine")
    before, head = files_of(repo), git(repo, "rev-parse", "HEAD")
    assert mine in (await api("POST", f"/tasks/{task.id}/merge", {"method": "squash"}, expect=409))["error"]
    assert (files_of(repo), git(repo, "rev-parse", "HEAD")) == (before, head)
    assert engine.tasks.get(task.id).merged_at is None


@pytest.mark.parametrize("elsewhere", [False, True])
async def test_the_base_need_not_be_checked_out_in_the_project(engine, repo, tmp_path, elsewhere):
    task = await done(engine, 'write("a.txt", "A")')
    git(repo, "checkout", "-qb", "mine")
    if elsewhere:
        git(repo, "worktree", "add", "-q", str(tmp_path / "other"), "main")
    await engine.changes.merge(task.id)
    assert git(repo, "show", "main:a.txt") == "A" and not (repo / "a.txt").exists()
    assert (tmp_path / "other" / "a.txt").exists() == elsewhere


async def test_a_conflict_is_named_and_can_be_handed_to_the_agent(engine, api, repo):
    task = await done(
        engine, 'write("README.md", "both" if "conflicts in: README.md" in later else "theirs")'
    )
    commit_file(repo, "other.txt", "not the task's")
    commit_file(repo, "README.md", "ours")
    assert (await api("GET", f"/tasks/{task.id}/merge"))["conflicts"] == ["README.md"]
    assert "README.md" in (await api("POST", f"/tasks/{task.id}/merge", expect=409))["error"]
    assert git(repo, "status", "--porcelain") == ""

    await api("POST", f"/tasks/{task.id}/resolve")
    await reaches(engine, task, "completed")
    assert [file.path for file in (await engine.changes.diff(task.id)).files] == ["README.md"]
    await engine.changes.merge(task.id)
    assert (repo / "README.md").read_text() == "both"


async def test_work_on_top_of_a_squash_starts_and_merges_cleanly(engine, repo):
    parent = await done(engine, 'write("a.txt", "one")')
    early = await done(engine, 'write("a.txt", "two")', depends_on=[parent.id])
    await engine.changes.merge(parent.id, "squash")
    await engine.changes.merge(early.id, "squash")
    late = await done(engine, 'assert open("a.txt").read() == "two"', depends_on=[parent.id])
    assert late.head_commit == git(repo, "rev-parse", "main")
    assert git(repo, "rev-list", "--count", "main") == "3"


async def test_a_revised_task_is_unmerged_and_merges_again(engine, repo):
    task = await done(engine, 'write("a.txt", "two" if "Again" in later else "one"); write("b.txt")')
    await engine.changes.merge(task.id, "squash")
    assert engine.tasks.revise(task.id, "Again").merged_at is None
    await reaches(engine, task, "completed")
    assert [file.path for file in (await engine.changes.diff(task.id)).files] == ["a.txt"]
    assert (await engine.changes.merge(task.id, "squash")).merged_at
    assert (repo / "a.txt").read_text() == "two"


async def test_failed_work_is_not_merged(engine):
    task = await reaches(engine, add_task(engine, 'write("a.txt"); sys.exit(1)'), "failed")
    with pytest.raises(Conflict, match="failed"):
        await engine.changes.merge(task.id)
