"""Turns a commit's statuses, check runs and workflow runs into `Check` records."""

from collections.abc import Sequence

from agentcal_desktop.domain.forges import Check
from agentcal_desktop.domain.records import CiStatus
from agentcal_desktop.domain.text import Text
from agentcal_desktop.runner.text import clip
from agentcal_desktop.services.features.forges.replies import CheckRun, CommitStatus, WorkflowRun

AWAITS_APPROVAL = Text("A workflow waits for a maintainer to approve its run.")

_ACTIONS = "github-actions"
_LONGEST_SUMMARY = 2000
_FAILURES = ("failure", "error", "timed_out", "cancelled", "action_required", "startup_failure")
_PASSES = ("success", "neutral", "skipped", "warning")


def of_status(status: CommitStatus) -> Check:
    return Check(
        name=status.context, state=_state(status.state), url=status.target_url, summary=status.description
    )


def of_runs(jobs: Sequence[CheckRun], workflows: Sequence[WorkflowRun]) -> list[Check]:
    """Gives the newest run of each check, and each workflow whose state no check shows."""
    replaced = {
        one.check_suite_id
        for one in workflows
        if one.conclusion == "cancelled"
        and any(other.workflow_id == one.workflow_id and other.id > one.id for other in workflows)
    }
    by_suite = {one.check_suite_id: one for one in workflows}
    newest: dict[tuple[object, ...], CheckRun] = {}
    for job in sorted(jobs, key=lambda job: job.id):
        # Two workflows, or one workflow run for two events, may have jobs of the same name.
        workflow = by_suite.get(job.suite_id) if job.suite_id else None
        if not (workflow and workflow.check_suite_id in replaced):
            newest[job.app, job.name, workflow and workflow.series] = job
    checks = [_of_job(job) for job in newest.values()]
    shown = {(job.suite_id, _state(job.conclusion)) for job in newest.values()}
    for workflow in {one.series: one for one in sorted(workflows, key=lambda one: one.id)}.values():
        check, suite = _of_workflow(workflow), workflow.check_suite_id
        if check.state != "passing" and suite not in replaced and (suite, check.state) not in shown:
            checks.append(check)
    return checks


def _of_job(job: CheckRun) -> Check:
    return Check(
        name=job.name,
        state=_state(job.conclusion),
        url=job.html_url,
        summary=clip("\n".join(filter(None, (job.title, job.summary, job.text))), _LONGEST_SUMMARY),
        job_id=job.id if job.app == _ACTIONS else None,
    )


def _of_workflow(workflow: WorkflowRun) -> Check:
    name, url = workflow.name or workflow.path, workflow.html_url
    if "action_required" in (workflow.status, workflow.conclusion):  # no agent can fix that
        return Check(name=name, state="pending", url=url, summary=AWAITS_APPROVAL)
    state = _state(workflow.conclusion if workflow.status == "completed" else None)
    ending = f"The workflow {workflow.path} ended with {workflow.conclusion}, outside any job."
    return Check(name=name, state=state, url=url, summary=ending if state == "failing" else "")


def _state(word: str | None) -> CiStatus:
    return "failing" if word in _FAILURES else "passing" if word in _PASSES else "pending"
