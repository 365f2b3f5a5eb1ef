import shutil
from pathlib import Path

import pytest

from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.services.support.inputs import ProjectInput
from tests.support.agents import add_project, add_task, scripted_agent
from tests.support.repos import commit_file, git, make_repo
from tests.support.waiting import reaches, until


@pytest.fixture(autouse=True)
def agent(engine):
    return scripted_agent(engine, slots=8)


@pytest.mark.parametrize("branch", ["trunk", "master"])
async def test_work_lands_on_a_branch_with_no_remote_and_no_identity(engine, tmp_path, branch):
    repo = make_repo(tmp_path / 'it\'s a "仓库" here', branch)
    assert (await add_project(engine, repo)).base_branch == branch
    task = await reaches(engine, add_task(engine, "write('new.txt', 'hello')"), "completed")
    assert git(repo, "show", f"{task.branch}:new.txt") == "hello"
    assert git(repo, "status", "--porcelain") == ""
    assert git(repo, "rev-list", "--count", branch) == "1"


async def test_a_repository_without_a_commit_is_refused_with_the_reason(engine, tmp_path):
    git(tmp_path, "init", "-q", "empty")
    with pytest.raises(Invalid, match="no commit yet"):
        await add_project(engine, tmp_path / "empty")


async def test_eight_awkward_titles_start_at_once_on_distinct_branches(engine, repo, configure):
    configure(max_concurrent_agents=8)
    await add_project(engine, repo)
    titles = ["修复登录", "🎉🎉", "a..b.lock", "same", "same", "-rf @{x}", "/etc/passwd", " spaced "]
    tasks = [add_task(engine, "write('f', os.environ['AGENTCAL_TASK_ID'])", title) for title in titles]
    done = [await reaches(engine, task, "completed") for task in tasks]
    assert [task.title for task in done] == titles
    assert [git(repo, "show", f"{task.branch}:f") for task in done] == [task.id for task in tasks]
    assert len(git(repo, "branch", "--list").splitlines()) == 9


async def test_the_prompt_arrives_literally(engine, repo):
    await add_project(engine, repo)
    title = "-x /cmd @file $HOME `id` \"q\" 'q'"
    task = await reaches(engine, add_task(engine, "write('p', prompt)", title), "completed")
    assert Path(task.worktree_path, "p").read_text().startswith(f"{title}\n")


async def test_a_dependent_holds_the_commits_of_all_its_parents(engine, repo):
    await add_project(engine, repo)
    parents = [add_task(engine, f"write('{name}', 'x')") for name in "ab"]
    child = add_task(
        engine, "assert os.path.exists('a') and os.path.exists('b')", depends_on=[t.id for t in parents]
    )
    await reaches(engine, child, "completed")


async def test_parents_that_conflict_are_reported_by_file(engine, repo):
    await add_project(engine, repo)
    parents = [add_task(engine, f"write('same.txt', '{text}')") for text in "ab"]
    child = await reaches(engine, add_task(engine, depends_on=[task.id for task in parents]), "failed")
    assert "same.txt" in child.error
    assert len(git(repo, "branch", "--list").splitlines()) == 3


async def test_copied_files_and_the_setup_command_come_first_and_copies_are_never_committed(engine, repo):
    (repo / ".env").write_text("SECRET=1")
    await add_project(engine, repo, copy_files=[".env"], setup_command="cp .env seen-by-setup")
    code = "write('work', open('seen-by-setup').read()[:6]); os.system('git add -A; git commit -m w')"
    task = await reaches(engine, add_task(engine, code), "completed")
    assert git(repo, "ls-tree", "--name-only", task.branch).split() == ["README.md", "work"]


async def test_a_failed_setup_command_fails_the_task_with_its_output(engine, repo):
    await add_project(engine, repo, setup_command="echo no network; exit 3")
    task = await reaches(engine, add_task(engine), "failed")
    assert "setup command" in task.error and "no network" in task.error


async def test_deleting_keeps_uncommitted_and_unmerged_work(engine, repo):
    await add_project(engine, repo)
    committed, edited, empty = [
        await reaches(engine, add_task(engine, code), "completed") for code in ("write('a', 'x')", "", "")
    ]
    Path(edited.worktree_path, "mine.txt").write_text("by hand")
    for task in (committed, edited, empty):
        await engine.tasks.delete(task.id)
    assert git(repo, "show", f"{committed.branch}:a") == "x"
    assert Path(edited.worktree_path, "mine.txt").read_text() == "by hand"
    assert not Path(empty.worktree_path).exists()


async def test_a_deleted_worktree_is_made_again_from_its_branch(engine, repo):
    await add_project(engine, repo)
    task = await reaches(engine, add_task(engine, "open('n', 'a').write('x')"), "completed")
    shutil.rmtree(task.worktree_path)
    engine.tasks.retry(task.id)
    await reaches(engine, task, "completed")
    assert git(repo, "show", f"{task.branch}:n") == "xx"


async def test_a_task_starts_from_the_base_as_it_is_then(engine, repo):
    await add_project(engine, repo)
    task = add_task(engine, "assert os.path.exists('later')", hold=True)
    commit_file(repo, "later", "x")
    engine.tasks.spawn(task.id)
    await reaches(engine, task, "completed")


async def test_tasks_wait_for_a_moved_repository_and_go_on_when_its_path_is_corrected(engine, repo, tmp_path):
    project = await add_project(engine, repo)
    earlier = await reaches(engine, add_task(engine, "open('n', 'a').write('x')"), "completed")
    moved = repo.rename(tmp_path / "moved")
    engine.tasks.retry(earlier.id)
    task = add_task(engine)
    for one in (earlier, task):
        waiting = await until(lambda one=one: engine.tasks.get(one.id).waiting)
        assert waiting.reason == "no_project" and str(repo) in waiting.detail
    await engine.projects.update(project.id, ProjectInput.parse({"path": str(moved)}))
    await reaches(engine, task, "completed")
    await reaches(engine, earlier, "completed")
    assert git(moved, "show", f"{earlier.branch}:n") == "xx"


async def test_a_nested_repository_stays_out_of_the_commit(engine, repo):
    await add_project(engine, repo)
    task = await reaches(
        engine, add_task(engine, "os.system('git init -q sub'); write('a', 'x')"), "completed"
    )
    assert git(repo, "ls-tree", "--name-only", task.branch).split() == ["README.md", "a"]
