"""The stand-in merges whatever it is asked to, as GitHub does for an administrator."""

import pytest

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.forges import Unavailable
from agentcal_desktop.services.features.forges import github as github_module
from tests.support.github import push_from_elsewhere
from tests.support.repos import git
from tests.support.waiting import reaches


async def test_a_blocked_pull_request_waits_and_says_why(engine, flow, github):
    task = await flow.opened()
    github.pulls[1].update(mergeable_state="blocked", review_decision="REVIEW_REQUIRED")
    with pytest.raises(Conflict, match=r"do not allow the merge yet\. It needs an approving review"):
        await engine.changes.merge(task.id)
    assert "do not allow" in (await engine.changes.check_merge(task.id)).reason
    await flow.merges_by_itself()
    assert (await flow.look(task)).status == "pr_open" and "approving review" in flow.problem(task)
    github.pulls[1]["mergeable_state"] = "unstable"
    assert (await flow.look(task)).merged_at


async def test_nothing_merges_while_github_has_not_applied_the_rules(engine, flow, github, monkeypatch):
    monkeypatch.setattr(github_module, "_PAUSES_WHILE_UNKNOWN", (0, 0))
    task = await flow.opened()
    github.pulls[1]["mergeable_state"] = "unknown"
    with pytest.raises(Conflict, match='"unknown"'):
        await engine.changes.merge(task.id)

    async def work_it_out(_call):
        github.pulls[1]["mergeable_state"] = "clean"

    github.after = work_it_out
    assert (await engine.changes.merge(task.id)).merged_at


@pytest.mark.parametrize(("method", "merge_commits"), [("squash", 1), ("rebase", 0)])
async def test_a_branch_that_is_behind_is_updated_and_checked_before_it_merges(
    engine, flow, github, tmp_path, method, merge_commits
):
    await flow.change(check_command=f"echo *.txt >> {tmp_path / 'checked'}")
    task = await flow.opened()
    github.wants_up_to_date = True
    base = push_from_elsewhere(github, tmp_path / "clone", "main", "new.txt", "new")
    await flow.merges_by_itself(merge_method=method)
    await reaches(engine, task, "completed")
    head = github.pulls[1]["last_head"]
    assert git(github.bare, "merge-base", base, head) == base
    assert git(github.bare, "rev-list", "--merges", "--count", head) == str(merge_commits)
    assert (tmp_path / "checked").read_text().splitlines() == ["a.txt", "a.txt new.txt"]
    assert len([run for run in engine.tasks.runs(task.id) if run.agent_id]) == 1


async def test_a_merge_by_hand_of_a_branch_that_is_behind_updates_it(engine, flow, github, tmp_path):
    task = await flow.opened()
    github.pulls[1]["mergeable_state"] = "behind"  # as it is for a moment after an update
    with pytest.raises(Conflict, match="is behind main"):
        await engine.changes.merge(task.id)
    assert engine.tasks.get(task.id).status == "pr_open"
    base = push_from_elsewhere(github, tmp_path / "clone", "main", "new.txt", "new")
    with pytest.raises(Conflict, match="It is being updated"):
        await engine.changes.merge(task.id)
    await flow.settled(task)
    assert git(github.bare, "merge-base", "main", task.branch) == base == github.tip("main")


async def test_the_merge_queue_is_joined_once_and_left_for_more_work(engine, flow, github):
    github.has_queue, github.permissions = True, {"writer": "write"}
    task = await flow.opened()
    await flow.merges_by_itself()
    assert (await flow.look(task)).status == "pr_open"
    assert (github.queue, flow.problem(task)) == ([1], "It is in the merge queue.")

    github.queue.clear()  # its CI failed there
    await flow.look(task)
    await flow.look(task)
    assert not github.queue and "left the merge queue" in flow.problem(task)
    assert (await engine.changes.merge(task.id)).status == "pr_open" and github.queue == [1]

    github.reviews[1] = [{"id": 1, "user": {"login": "writer"}, "state": "COMMENTED", "body": "Wait"}]
    await flow.look(task)
    assert not github.queue
    await flow.settled(task)
    assert github.queue == [1]

    queues_at_push = []

    async def note(call):
        if call == "git/push":
            queues_at_push.append(list(github.queue))

    github.after = note
    await flow.settled(engine.tasks.revise(task.id, "More"))
    assert queues_at_push == [[]] and github.queue == [1]
    github.merge(1, "squash")
    assert (await flow.look(task)).merged_at and ("pulls/merge", 200) not in github.calls


async def test_a_blocked_pull_request_is_offered_to_the_queue_once_it_has_its_reviews(engine, flow, github):
    github.has_queue = True
    task = await flow.opened()
    github.pulls[1].update(mergeable_state="blocked", review_decision="REVIEW_REQUIRED")
    await flow.merges_by_itself()
    await flow.look(task)
    assert not github.queue and not (await engine.changes.check_merge(task.id)).possible

    github.pulls[1].update(review_decision="APPROVED", refusal="A required check is expected")
    await flow.look(task)
    assert not github.queue and "A required check is expected" in flow.problem(task)
    assert (await engine.changes.check_merge(task.id)).possible

    del github.pulls[1]["refusal"]
    await flow.look(task)
    assert github.queue == [1] and ("pulls/merge", 200) not in github.calls


async def test_only_a_server_without_merge_queues_merges_without_an_answer_about_them(engine, flow, github):
    task = await flow.opened()
    github.graphql_errors = [{"type": "FORBIDDEN", "message": "Not for this token."}]
    with pytest.raises(Conflict, match="Not for this token"):
        await engine.changes.merge(task.id)
    github.graphql_errors = [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]
    with pytest.raises(Unavailable, match="limiting the rate"):
        await engine.changes.merge(task.id)
    await engine.forges.test(engine.forges.all()[0].id)
    github.graphql_errors = [{"extensions": {"code": "undefinedField"}, "message": "No such field"}]
    assert (await engine.changes.merge(task.id)).merged_at
