"""A repository on GitHub."""

import asyncio
from typing import Any

from agentcal_desktop.domain.diffs import MergeMethod
from agentcal_desktop.domain.forges import BLOCKED, Behind, Check, ForgeRefusal, UnknownField
from agentcal_desktop.domain.text import Text, joined
from agentcal_desktop.services.features.forges import checks, replies
from agentcal_desktop.services.features.forges.replies import Pull, Review, Standing
from agentcal_desktop.services.features.forges.repositories import Repository, read

# The merge queue is not in the REST API.
STANDING = """query Standing($id: ID!) {
  node(id: $id) { ... on PullRequest { isMergeQueueEnabled isInMergeQueue reviewDecision } }
}"""
# `gh` turns on auto-merge instead, but a repository may forbid that, and it stays on after a push.
ENQUEUE = """mutation Enqueue($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId }
}"""
DEQUEUE = """mutation Dequeue($id: ID!) { dequeuePullRequest(input: {id: $id}) { clientMutationId } }"""
REVIEWER = """query Reviewer($id: ID!) {
  node(id: $id) { ... on PullRequestReview { authorCanPushToRepository } }
}"""

_PAUSES_WHILE_UNKNOWN = (0.5, 1, 2)  # seconds
_ALLOWED = ("clean", "unstable", "has_hooks")  # unstable: only optional checks are not passing
_REVIEW_RULES = {
    "REVIEW_REQUIRED": Text("It needs an approving review."),
    "CHANGES_REQUESTED": Text("A reviewer has requested changes."),
}
_NOT_NOW = 405


class GitHub(Repository):
    template_folders = (".github", "", "docs")

    async def checks(self, commit: str) -> list[Check]:
        jobs = await self._list(replies.CheckRun, f"commits/{commit}/check-runs", key="check_runs")
        return checks.of_runs(jobs, await self._workflow_runs(commit)) + await super().checks(commit)

    async def merge(self, number: int, head: str, method: MergeMethod) -> bool:
        """Checks the branch's rules before merging, since GitHub lets an administrator bypass them."""
        pull = await self._pull_with_merge_state(number)
        standing, state = await self._standing(pull), pull.mergeable_state
        if standing.is_queued:
            return True
        if state == "blocked" and not _queue_decides(standing):
            detail = _REVIEW_RULES.get(standing.review_decision, "")
            raise ForgeRefusal(joined(" ", [BLOCKED, detail]), _NOT_NOW)
        if state == "behind" and not standing.has_queue:  # a queue tests on the latest base anyway
            raise Behind(Text("The branch is behind {target}.", target=pull.target), _NOT_NOW)
        if state not in (*_ALLOWED, "behind", "blocked"):
            raise ForgeRefusal(
                Text('GitHub does not show it as ready to merge: its state is "{state}".', state=state),
                _NOT_NOW,
            )
        if standing.has_queue:
            await self.client.graphql(ENQUEUE, id=pull.node_id, head=head)
        else:
            wanted = {"sha": head, "merge_method": method}
            await self.client.send("PUT", f"{self.path}/pulls/{number}/merge", wanted)
        return standing.has_queue

    async def is_blocked(self, pull: Pull) -> bool:
        return pull.mergeable_state == "blocked" and not _queue_decides(await self._standing(pull))

    async def is_queued(self, pull: Pull) -> bool:
        return (await self._standing(pull)).is_queued

    async def leave_queue(self, pull: Pull) -> None:
        if await self.is_queued(pull):
            await self.client.graphql(DEQUEUE, id=pull.node_id)

    def _opening(self, title: str, draft: bool, fork: replies.Fork | None) -> dict[str, Any]:
        # The owner alone does not name a fork that is in its upstream's organisation.
        return {"title": title, "draft": draft} | ({"head_repo": fork.full_name} if fork else {})

    async def _pulls_from(self, owner: str, branch: str) -> list[Pull]:
        return await self._list(Pull, "pulls", head=f"{owner}:{branch}", state="all")

    async def _job_of(self, check: Check) -> int | None:
        return check.job_id

    async def _may_write(self, review: Review) -> bool:
        if (permitted := await self._has_write_permission(review.author)) is not None:
            return permitted
        found = await self.client.graphql(REVIEWER, id=review.node_id)
        return read(self.client, replies.Reviewer, found).may_push

    async def _workflow_runs(self, commit: str) -> list[replies.WorkflowRun]:
        try:
            return await self._list(replies.WorkflowRun, "actions/runs", key="workflow_runs", head_sha=commit)
        except ForgeRefusal as refusal:
            if refusal.status == 404:  # a server without Actions
                return []
            raise

    async def _pull_with_merge_state(self, number: int) -> Pull:
        """Gets a pull request, waiting briefly while GitHub works out in the background whether it can merge."""
        for pause in _PAUSES_WHILE_UNKNOWN:
            pull = await self.pull(number)
            if pull.mergeable_state != "unknown" or pull.state != "open":
                return pull
            await asyncio.sleep(pause)
        return await self.pull(number)

    async def _standing(self, pull: Pull) -> Standing:
        try:
            return read(self.client, Standing, await self.client.graphql(STANDING, id=pull.node_id))
        except UnknownField:  # a server from before merge queues
            return Standing.model_construct(has_queue=False, is_queued=False, review_decision="")


def _queue_decides(standing: Standing) -> bool:
    """Whether to leave the decision to the merge queue, which may accept a pull request that shows as blocked."""
    return standing.has_queue and standing.review_decision not in _REVIEW_RULES
