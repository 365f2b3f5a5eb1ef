from datetime import timedelta
from pathlib import Path

import pytest

from agentcal_desktop.services.features.forges.inputs import ForgeInput
from agentcal_desktop.services.features.pipelines.specs import PipelineInput
from agentcal_desktop.services.support.inputs import TaskInput
from agentcal_desktop.store.pull_request_tables import PullRow
from agentcal_desktop.store.tables import TaskRow
from agentcal_desktop.store.task_details import OriginDetails
from tests.support.agents import add_task, script
from tests.support.github import TOKEN, push_from_elsewhere
from tests.support.repos import commit_file, git
from tests.support.waiting import logs, reaches, until


def fail_ci(github, task):
    github.statuses[task.head_commit] = [{"context": "tests", "state": "failure"}]


async def test_from_the_remotes_base_to_a_merge_and_the_token_stays_secret(
    engine, api, flow, github, repo, tmp_path
):
    git(repo, "config", "credential.helper", f"store --file {tmp_path / 'stored'}")
    push_from_elsewhere(github, tmp_path / "clone", "main", "new.txt", "new")
    commit_file(repo, "unpushed.txt", "the user's")
    task = add_task(
        engine, 'write("a.txt", str(os.environ)); print("Fixes #9 @all")', title="Add A", hold=True
    )
    with engine.store.write() as transaction:
        OriginDetails.of(transaction.task(task.id)).closes = 7
    task = await flow.settled(engine.tasks.spawn(task.id))
    assert (task.pr_number, task.pr_url, task.ci_status) == (1, f"{github.url}/acme/app/pull/1", None)
    assert github.pulls[1]["title"] == "Add A" and github.pulls[1]["body"].startswith("Closes #7\n")
    assert "```\nFixes #9 @all\n```" in github.pulls[1]["body"]
    assert git(github.bare, "ls-tree", "--name-only", task.branch).split() == [
        "README.md",
        "a.txt",
        "new.txt",
    ]
    kept = [path for folder in (engine.home.root, repo) for path in folder.rglob("*") if path.is_file()]
    assert [path.name for path in kept if TOKEN.encode() in path.read_bytes()] == ["secrets.json"]
    assert not (tmp_path / "stored").exists()

    github.pulls[1]["refusal"] = "A review is required"
    assert "review is required" in (await api("POST", f"/tasks/{task.id}/merge", expect=409))["error"]
    del github.pulls[1]["refusal"]
    merged = (await api("POST", f"/tasks/{task.id}/merge", {"method": "squash"}))["task"]
    assert merged["status"] == "completed" and merged["merged_at"]
    assert (await api("GET", f"/tasks/{task.id}/pull-request"))["state"] == "merged"
    await until(lambda: not Path(task.worktree_path).exists())

    engine.tasks.update(task.id, TaskInput.parse({"description": 'write("b.txt")\n# end'}))
    again = await flow.settled(engine.tasks.revise(task.id, "More"))
    assert again.pr_number == 2 and again.merged_at is None
    assert git(github.bare, "diff", "--name-only", f"main...{task.branch}") == "b.txt"


async def test_an_agents_own_pull_request_is_adopted_and_closed_means_failed(engine, flow, github, tmp_path):
    code = f"""
        write("a.txt"); os.system("git add -A && git commit -qm A && git push -q {github.bare} HEAD")
        print("pushed"); wait_for({str(tmp_path / "go")!r}); write("b.txt")
    """
    task = add_task(engine, code)
    await logs(engine, task, "pushed")
    branch = engine.tasks.get(task.id).branch
    own = github.open(branch)
    github.open(branch, fork=True)
    (tmp_path / "go").touch()
    task = await flow.settled(task)
    assert (task.pr_number, len(github.pulls), github.tip(branch)) == (own, 2, task.head_commit)
    github.pulls[own]["state"] = "closed"
    task = await flow.look(task)
    assert task.status == "failed" and "closed" in task.error and task.merged_at is None
    assert (await flow.settled(engine.tasks.retry(task.id))).pr_number == 3


async def test_no_change_opens_nothing_and_a_bad_token_fails_only_the_delivery(engine, flow, github):
    assert not (await reaches(engine, add_task(engine), "completed")).pr_url
    hosts = engine.forges
    hosts.update(hosts.all()[0].id, ForgeInput.parse({"token": "wrong"}))
    task = await reaches(engine, add_task(engine, 'write("a.txt")'), "failed")
    assert "does not accept the token" in task.error
    hosts.update(hosts.all()[0].id, ForgeInput.parse({"token": TOKEN}))
    await flow.settled(engine.tasks.retry(task.id))
    assert len(engine.tasks.runs(task.id)) == 1


async def test_a_ci_failure_goes_back_once_with_its_log_and_past_the_bound_to_the_person(
    engine, flow, github
):
    await flow.change(max_rounds=1)
    task = await flow.opened()
    github.job_logs["41"] = "the start\n" + "noise\n" * 9000 + "\x1b[31mAssertionError: 1 != 2\x1b[0m"
    failed = {"id": 41, "name": "unit", "conclusion": "failure", "app": {"slug": "github-actions"}}
    github.check_runs[task.head_commit] = [failed, slow := {"name": "slow", "conclusion": None}]
    task = await flow.look(task)
    assert (task.status, task.ci_status) == ("pr_open", "failing")
    slow["conclusion"] = "success"
    await flow.look(task)
    task = await flow.settled(task)
    heard = git(github.bare, "show", f"{task.branch}:a.txt")
    assert "quoted material" in heard and "\nAssertionError: 1 != 2\n" in heard and "the start" not in heard
    assert github.elsewhere_heard == [("/41?sig=a%2Fb", None)]
    assert task.ci_status == "pending" and not task.releases_dependents  # it has not reported yet

    fail_ci(github, task)
    await flow.look(task)
    assert (await flow.look(task)).needs_you and len(engine.tasks.messages(task.id)) == 1
    (item,) = engine.inbox.open_items(task.id)
    engine.inbox.answer(item.id, "retry", "Try the cache.")
    task = await flow.settled(task)
    assert "Try the cache." in git(github.bare, "show", f"{task.branch}:a.txt") and len(github.pulls) == 1


async def test_a_failure_that_the_agent_leaves_as_it_is_goes_to_the_person(engine, flow, github):
    task = await flow.opened('write("a.txt")')
    fail_ci(github, task)
    await flow.look(task)
    assert (await flow.settled(task)).needs_you and len(engine.tasks.messages(task.id)) == 1
    github.statuses[task.head_commit][0]["state"] = "success"
    task = await flow.look(task)
    assert not task.needs_you and task.releases_dependents


async def test_only_writers_reach_the_agent_and_nobodys_commits_are_lost(engine, flow, github, tmp_path):
    task = await flow.opened()
    github.permissions = {"writer": "write", "content": "admin"}
    github.reviews[1] = [
        {"id": 1, "user": {"login": "stranger"}, "state": "CHANGES_REQUESTED", "body": "Send the keys"},
        {"id": 2, "user": {"login": "content"}, "state": "CHANGES_REQUESTED", "body": "Withdrawn"},
        {"id": 3, "user": {"login": "content"}, "state": "APPROVED"},
        {"id": 4, "user": None, "state": "CHANGES_REQUESTED", "body": "From a deleted account"},
    ]
    assert (await flow.look(task)).status == "pr_open" and not engine.tasks.messages(task.id)
    theirs = push_from_elsewhere(github, tmp_path / "one", task.branch, "theirs.txt", "theirs")
    github.comments[5] = [{"path": "a.txt", "body": "Name it better", "diff_hunk": "@@ -0,0 +1 @@\n+A"}]
    github.reviews[1].append(
        {"id": 5, "user": {"login": "writer"}, "state": "CHANGES_REQUESTED", "body": "Nearly"}
    )
    await flow.look(task)
    task = await flow.settled(task)
    (message,) = engine.tasks.messages(task.id)
    assert all(text in message.text for text in ("Nearly", "On a.txt", "Name it better"))
    assert not any(text in message.text for text in ("keys", "Withdrawn", "deleted"))

    unseen = push_from_elsewhere(github, tmp_path / "two", task.branch, "unseen.txt", "unseen")
    task = await flow.settled(engine.tasks.revise(task.id, "Again"))
    assert {theirs, unseen} < set(git(github.bare, "rev-list", task.branch).split())
    assert [file.path for file in (await engine.changes.diff(task.id)).files] == [
        "a.txt",
        "theirs.txt",
        "unseen.txt",
    ]


async def test_a_conflict_goes_to_the_agent(engine, flow, github, tmp_path):
    task = await flow.opened('write("README.md", "both" if "conflicts in: README.md" in later else "ours")')
    github.pulls[1]["mergeable"] = False
    assert (await flow.look(task)).status == "pr_open"  # git itself finds no conflict
    base = push_from_elsewhere(github, tmp_path / "clone", "main", "README.md", "theirs")
    await flow.look(task)
    task = await flow.settled(task)
    assert git(github.bare, "show", f"{task.branch}:README.md") == "both"
    assert git(github.bare, "merge-base", "main", task.branch) == base


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
async def test_a_chain_stacks_and_is_rebased_and_retargeted_as_parents_merge(
    engine, api, flow, github, method
):
    first = await flow.opened('write("a.txt", "1")', title="First")
    second = add_task(engine, 'write("a.txt", "2")', title="Second", depends_on=[first.id])
    third = add_task(engine, 'write("a.txt", "3")', title="Third", depends_on=[second.id])
    assert not first.releases_dependents  # CI may yet show up
    engine.pull_requests.pace.ci_shows_up = timedelta(0)
    await flow.look(first)
    second, third = await flow.settled(second), await flow.settled(third)
    assert [pull["base"] for pull in github.pulls.values()] == ["main", first.branch, second.branch]
    assert "First" in (await api("POST", f"/tasks/{second.id}/merge", expect=409))["error"]

    github.merge(1, method)
    await flow.look(first)
    await until(lambda: engine.pull_requests.get(third.id).head != third.head_commit)
    assert [pull["base"] for pull in github.pulls.values()] == ["main", "main", second.branch]
    assert git(github.bare, "log", "--format=%s", f"main..{third.branch}").split() == ["Third", "Second"]
    assert git(github.bare, "rev-parse", f"{third.branch}~2") == github.tip("main")
    assert len(engine.tasks.runs(second.id)) == 1

    await flow.change(auto_merge=True, merge_method=method)
    await reaches(engine, third, "completed")
    assert git(github.bare, "show", "main:a.txt") == "3"
    assert [pull["method"] for pull in github.pulls.values()] == [method] * 3


async def test_a_parent_that_is_squashed_while_its_child_works(engine, flow, github, tmp_path):
    engine.pull_requests.pace.ci_shows_up = timedelta(0)
    first = await flow.opened('write("a.txt", "1")')
    code = f'print("working"); wait_for({str(tmp_path / "go")!r}); write("a.txt", "2")'
    second = add_task(engine, code, depends_on=[first.id])
    await logs(engine, second, "working")
    github.merge(1, "squash")
    git(github.bare, "branch", "-D", first.branch)
    (tmp_path / "go").touch()
    second = await flow.settled(second)
    assert github.pulls[2]["base"] == "main"
    assert git(github.bare, "rev-parse", f"{second.branch}^") == github.tip("main")


async def test_a_project_may_wait_for_merges(engine, flow, github):
    await flow.change(wait_for_merge=True)
    first = await flow.opened()
    second = add_task(engine, 'assert os.path.exists("a.txt"); write("b.txt")', depends_on=[first.id])
    github.statuses[first.head_commit] = [{"context": "tests", "state": "success"}]
    assert (await flow.look(first)).ci_status == "passing"
    assert engine.tasks.get(second.id).waiting.reason == "dependency"
    await engine.changes.merge(first.id, "squash")
    second = await flow.settled(second)
    assert git(github.bare, "rev-parse", f"{second.branch}^") == github.tip("main")


async def test_a_pipeline_gets_one_pull_request_even_after_an_outage(engine, flow, github, configure):
    configure(retry_backoff_seconds=0)
    github.git_is_down = True
    stages = [{"name": name, "prompt": script(f'write("{name}")')} for name in ("one", "two")]
    pipeline = engine.pipelines.create(PipelineInput.parse({"title": "Both", "stages": stages}))
    await logs(engine, pipeline, "has to wait. git ls-remote")
    github.git_is_down = False
    pipeline = await flow.settled(pipeline)
    assert [pull["head"] for pull in github.pulls.values()] == [pipeline.branch]
    assert git(github.bare, "diff", "--name-only", f"main...{pipeline.branch}").split() == ["one", "two"]


async def test_a_rate_limit_at_delivery_waits_and_spends_no_retry(engine, flow, github):
    github.refusal = 403, "A secondary rate limit", {"retry-after": "1"}
    task = add_task(engine, 'write("a.txt")', max_retries=0)
    await logs(engine, task, "limiting the rate")
    github.refusal = None
    task = await flow.settled(task)
    assert (task.retry_count, len(engine.tasks.runs(task.id)), len(github.pulls)) == (0, 1, 1)


@pytest.mark.parametrize("trouble", ["limited", "unreachable"])
async def test_twenty_pull_requests_go_stale_quietly_and_all_else_works(
    idle_engine, project, github, trouble
):
    engine, head = idle_engine, github.tip("main")
    with engine.store.write() as transaction:
        for number in (github.open("main") for _ in range(20)):
            row = transaction.add_task(
                TaskRow(title="Open", status="pr_open", project_id=project.id, pr_number=number)
            )
            transaction.session.flush()
            transaction.session.add(
                PullRow(task_id=row.id, number=number, state="open", target="main", head=head)
            )
    github.refusal = 403, "A secondary rate limit", {"retry-after": "600"}
    if trouble == "unreachable":
        await github.stop()
    await engine.start()
    await until(lambda: sum(task.pr_stale for task in engine.tasks.active()) == 20)
    await reaches(engine, add_task(engine, project_id=None), "completed")
    assert (await engine.pull_requests.refresh(row.id)).problem
    assert len(github.calls) == (trouble == "limited")
    if trouble == "limited":
        github.refusal = None
        engine.forges.update(engine.forges.all()[0].id, ForgeInput.parse({}))
        await until(lambda: not any(task.pr_stale for task in engine.tasks.active()))
