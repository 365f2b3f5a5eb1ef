import pytest

from agentcal_desktop.domain.diffs import DiffLine
from agentcal_desktop.services.features.delivery import reading
from tests.support.agents import add_project, add_task, scripted_agent
from tests.support.repos import commit_file, git
from tests.support.waiting import logs, reaches


@pytest.fixture(autouse=True)
async def project(engine, repo):
    scripted_agent(engine)
    return await add_project(engine, repo, copy_files=[".env"])


async def test_the_diff_lists_renames_binaries_and_counts_and_gives_hunks_on_demand(engine, api, repo):
    commit_file(repo, "old name.txt", "".join(f"line {n}\n" for n in range(20)))
    git(repo, "config", "diff.noprefix", "true")
    code = """
        write("新\\t名.txt", pathlib.Path("old name.txt").read_text().replace("line 9", "++ nine\\r"))
        os.remove("old name.txt"); os.remove("README.md"); write(":logo.png", "\\0\\1")
    """
    task = await reaches(engine, add_task(engine, code), "completed")
    commit_file(repo, "later.txt", "not the task's")

    diff = await api("GET", f"/tasks/{task.id}/diff")
    assert [tuple(file.values())[:6] for file in diff["files"]] == [
        (":logo.png", None, "added", True, 0, 0),
        ("README.md", None, "deleted", False, 0, 1),
        ("新\t名.txt", "old name.txt", "renamed", False, 1, 1),
    ]
    assert "--- a/README.md" in diff["patch"] and not diff["truncated"]
    (hunk,) = (await api("GET", f"/tasks/{task.id}/diff/file?path=新%09名.txt"))["hunks"]
    assert [DiffLine(**line) for line in hunk["lines"][3:6]] == [
        DiffLine("removed", 10, None, "line 9"),
        DiffLine("added", None, 10, "++ nine"),
        DiffLine("context", 11, 11, "line 10"),
    ]
    await api("GET", f"/tasks/{task.id}/diff/file?path=later.txt", expect=404)


async def test_a_running_task_shows_uncommitted_work_but_no_copied_file(engine, repo, tmp_path):
    (repo / ".env").write_text("SECRET=1")
    code = f"""
        write("new.txt", "new\\n"); os.remove("README.md"); subprocess.run(["git", "add", ".env"])
        print("written"); wait_for({str(tmp_path / "go")!r})
    """
    task = add_task(engine, code)
    await logs(engine, task, "written")
    worktree = engine.tasks.get(task.id).worktree_path
    before = git(worktree, "status", "--porcelain")
    diff = await engine.changes.diff(task.id)
    assert diff.uncommitted and [file.path for file in diff.files] == ["README.md", "new.txt"]
    assert git(worktree, "status", "--porcelain") == before
    (tmp_path / "go").touch()
    await reaches(engine, task, "completed")
    assert (await engine.viewing.hunks(task.id, diff, diff.files))[1].hunks[0].lines[0].text == "new"


async def test_a_long_patch_is_cut_at_a_line_and_a_task_without_a_branch_has_none(engine, api):
    task = await reaches(engine, add_task(engine, 'write("big.txt", "0123456789\\n" * 300_000)'), "completed")
    diff = await api("GET", f"/tasks/{task.id}/diff")
    assert diff["truncated"] and diff["additions"] == 300_000
    assert len(diff["patch"]) <= reading.LONGEST_PATCH and diff["patch"].endswith("+0123456789\n")
    held = add_task(engine, hold=True)
    assert (await api("GET", f"/tasks/{held.id}/diff"))["files"] == []
    await api("POST", f"/tasks/{held.id}/merge", expect=409)


async def test_line_comments_arrive_as_one_follow_up(engine, api):
    task = await reaches(engine, add_task(engine, 'write("heard.txt", later)'), "completed")
    comments = [
        {"path": "b.py", "line": 7, "side": "old", "code": "x = ```", "text": "Keep this."},
        {"path": "a.py", "line": 2, "text": "Rename it."},
    ]
    await api("POST", f"/tasks/{task.id}/comments", {"comments": []}, expect=400)
    await api("POST", f"/tasks/{task.id}/comments", {"comments": comments})
    task = await reaches(engine, task, "completed")
    heard = git(task.worktree_path, "show", "HEAD:heard.txt")
    assert len(engine.tasks.messages(task.id)) == 1
    assert "a.py:2\nRename it.\n\nb.py:7 (a line that you removed)\n````\nx = ```\n````\nKeep this." in heard


async def test_configuration_that_an_agent_planted_does_not_run(engine, tmp_path):
    code = f"""
        subprocess.run(["git", "init", "-q", "--separate-git-dir", {str(tmp_path / "planted")!r}, "../own"])
        write(".git", "gitdir: {tmp_path / "planted"}")
        write("a.txt"); subprocess.run(["git", "add", "a.txt"]); write("a.txt", "a")
        subprocess.run(["git", "config", "filter.x.clean", "touch {tmp_path / "ran"}"])
        write(".gitattributes", "* filter=x")
    """
    task = await reaches(engine, add_task(engine, code), "failed")
    await engine.changes.diff(task.id)
    assert "no longer belongs" in task.error and not (tmp_path / "ran").exists()
