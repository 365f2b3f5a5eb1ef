"""A repository on Gitea or Forgejo."""

from typing import Any

from agentcal_desktop.domain.diffs import MergeMethod
from agentcal_desktop.domain.forges import Behind, Check, ForgeRefusal
from agentcal_desktop.services.features.forges import replies
from agentcal_desktop.services.features.forges.replies import Pull, Review
from agentcal_desktop.services.features.forges.repositories import Repository, read


class Gitea(Repository):
    template_folders = ("", ".forgejo", ".gitea", ".github", "docs")

    async def merge(self, number: int, head: str, method: MergeMethod) -> bool:
        """Merges without `force_merge`, so Gitea holds an administrator to the branch's rules too."""
        try:
            await self.client.send(
                "POST", f"{self.path}/pulls/{number}/merge", {"Do": method, "head_commit_id": head}
            )
        except ForgeRefusal as refusal:
            if "behind the base branch" in str(refusal):  # the API has no field that says so
                raise Behind(str(refusal), refusal.status) from None
            raise
        return False

    async def is_blocked(self, pull: Pull) -> bool:
        """Always False: Gitea reports a block only by refusing the merge."""
        return False

    async def is_queued(self, pull: Pull) -> bool:
        return False

    async def leave_queue(self, pull: Pull) -> None:
        """Gitea has no merge queue."""

    def _opening(self, title: str, draft: bool, fork: replies.Fork | None) -> dict[str, Any]:
        return {"title": f"WIP: {title}" if draft else title}  # Gitea marks a draft by its title

    async def _pulls_from(self, owner: str, branch: str) -> list[Pull]:
        """Lists the open and recently closed pull requests of all branches, as Gitea cannot filter by branch."""
        lately_closed = await self._list(Pull, "pulls", most=50, state="closed", sort="recentupdate")
        return await self._list(Pull, "pulls", state="open") + lately_closed

    async def _job_of(self, check: Check) -> int | None:
        if not (check.url and "/actions/runs/" in check.url):
            return None
        jobs = await self._list(replies.Job, "actions/jobs", key="jobs", status="failure")
        return next((job.id for job in jobs if job.html_url.endswith(check.url)), None)

    async def _may_write(self, review: Review) -> bool:
        """Whether the review's author may write to the repository.

        A comment is never official, and only an administrator may ask for someone else's permission.
        """
        if review.official:
            return True
        if (permitted := await self._has_write_permission(review.author)) is not None:
            return permitted
        assignees = await self.client.get(f"{self.path}/assignees") or ()
        return any(read(self.client, replies.User, one).login == review.author for one in assignees)
