import pytest

from agentcal_desktop.services.features.forges.client import ForgeClient
from agentcal_desktop.services.features.forges.github import GitHub
from tests.support.github import TOKEN


def job(number, suite, conclusion, name="test", app="github-actions"):
    return {
        "id": number,
        "name": name,
        "conclusion": conclusion,
        "check_suite": {"id": suite},
        "app": {"slug": app},
    }


def run(suite, conclusion, workflow=1, event="pull_request"):
    status = "completed" if conclusion else "queued"
    named = {"id": suite, "check_suite_id": suite, "workflow_id": workflow, "name": "CI", "path": "ci.yml"}
    return named | {"event": event, "status": status, "conclusion": conclusion}


CASES = {
    "a cancelled run and its successful re-run": (
        [job(2, 2, "success"), job(1, 1, "cancelled"), job(3, 1, "cancelled", "test (${{ matrix.os }})")],
        [run(2, "success"), run(1, "cancelled")],
        ["test passing"],
    ),
    "a push's run that the pull request's cancelled": (
        [job(1, 1, "cancelled"), job(2, 2, "success")],
        [run(1, "cancelled", event="push"), run(2, "success")],
        ["test passing"],
    ),
    "a failure after a success": (
        [job(2, 2, "failure"), job(1, 1, "success")],
        [run(2, "failure"), run(1, "success")],
        ["test failing"],
    ),
    "another app's re-run": (
        [job(2, 7, "success", app="ci"), job(1, 7, "failure", app="ci")],
        [],
        ["test passing"],
    ),
    "two workflows with a job of one name": (
        [job(1, 1, "failure"), job(2, 2, "success")],
        [run(1, "failure"), run(2, "success", workflow=2)],
        ["test failing", "test passing"],
    ),
    "a cancelled run alone": ([job(1, 1, "cancelled")], [run(1, "cancelled")], ["test failing"]),
    "a re-run with no jobs yet": (
        [job(1, 1, "cancelled")],
        [run(1, "cancelled"), run(2, None)],
        ["CI pending"],
    ),
    "later jobs that do not exist yet": (
        [job(1, 1, "success")],
        [run(1, None)],
        ["test passing", "CI pending"],
    ),
    "a failure at start-up": ([], [run(1, "startup_failure")], ["CI failing"]),
    "a workflow file that is not valid": ([], [run(1, "failure")], ["CI failing"]),
    "a run that awaits approval": ([], [run(1, "action_required")], ["CI pending"]),
    "a failure at start-up, run again": (
        [job(1, 2, "success")],
        [run(1, "startup_failure"), run(2, "success")],
        ["test passing"],
    ),
}


@pytest.mark.parametrize("case", CASES)
async def test_what_counts(github, case):
    github.check_runs["abc"], github.workflow_runs["abc"], expected = CASES[case]
    repository = GitHub(ForgeClient("github", f"{github.url}/api/v3", TOKEN), "acme", "app")
    assert [f"{check.name} {check.state}" for check in await repository.checks("abc")] == expected


async def test_a_workflow_without_jobs_holds_the_merge_and_only_its_failure_reaches_the_agent(
    engine, flow, github
):
    task = await flow.opened()
    github.workflow_runs[task.head_commit] = [run(1, "action_required")]
    await flow.merges_by_itself()
    task = await flow.look(task)
    assert (task.status, task.ci_status) == ("pr_open", "pending") and "approve" in flow.problem(task)
    assert not engine.tasks.messages(task.id)
    github.workflow_runs[task.head_commit] = [run(1, "startup_failure")]
    await flow.look(task)
    assert "ci.yml ended with startup_failure" in engine.tasks.messages(task.id)[0].text
    assert not (await flow.settled(task)).merged_at
