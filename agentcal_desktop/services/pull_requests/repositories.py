"""One repository on a forge, through its API."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import quote

from pydantic import ValidationError

from agentcal_desktop.domain.diffs import MergeMethod
from agentcal_desktop.domain.forges import Check, ForgeRefusal
from agentcal_desktop.domain.records import CiStatus
from agentcal_desktop.runner.text import clip, plain
from agentcal_desktop.services.pull_requests import replies
from agentcal_desktop.services.pull_requests.client import ForgeClient
from agentcal_desktop.services.pull_requests.replies import Pull, Review

R = TypeVar("R", bound=replies.Reply)

_LOG_TAIL = 12_000
_LONGEST_SUMMARY = 2000
_ASKS_FOR_CHANGES = ("CHANGES_REQUESTED", "REQUEST_CHANGES")
_FAILURES = ("failure", "error", "timed_out", "cancelled", "action_required", "startup_failure")


def read(client: ForgeClient, kind: type[R], data: Any) -> R:
    try:
        return kind.model_validate(data)
    except ValidationError:
        raise client.unreadable() from None


class Repository(ABC):
    def __init__(self, client: ForgeClient, owner: str, name: str) -> None:
        self.client, self.owner = client, owner
        self.path = f"/repos/{quote(owner)}/{quote(name)}"

    async def pull(self, number: int) -> Pull:
        return read(self.client, Pull, await self.client.get(f"{self.path}/pulls/{number}"))

    async def find(self, branch: str, besides: Sequence[int]) -> Pull | None:
        """One from this branch that an agent opened, or AgentCal just before a crash. A fork's does not count."""
        found = [
            pull
            for pull in await self._pulls_from(branch)
            if branch in (pull.branch, pull.label)  # Gitea renames the ref of a branch that was deleted
            and pull.source_id == pull.repository_id
            and pull.number not in besides
        ]
        return max(found, key=lambda pull: (pull.state == "open", pull.number), default=None)

    async def open(self, branch: str, target: str, title: str, body: str) -> Pull:
        wanted = {"head": branch, "base": target, "title": title, "body": body}
        return read(self.client, Pull, await self.client.send("POST", f"{self.path}/pulls", wanted))

    async def retarget(self, number: int, target: str) -> None:
        await self.client.send("PATCH", f"{self.path}/pulls/{number}", {"base": target})

    async def checks(self, commit: str) -> list[Check]:
        statuses = await self._list(replies.CommitStatus, f"commits/{commit}/status", key="statuses")
        return [
            Check(name=one.context, state=_state(one.state), url=one.target_url, summary=one.description)
            for one in statuses
        ]

    async def log_tail(self, check: Check) -> str:
        """Empty if the forge has no log of it, or keeps it from this token."""
        with suppress(ForgeRefusal):
            if job_id := await self._job_of(check):
                tail = await self.client.tail(f"{self.path}/actions/jobs/{job_id}/logs", _LOG_TAIL)
                return "\n".join(map(plain, tail.split("\n"))).strip()
        return ""

    async def change_requests(self, number: int) -> list[Review]:
        """Those that stand, from people who may write to the repository."""
        standing: dict[str, list[Review]] = {}
        for review in await self._list(Review, f"pulls/{number}/reviews"):
            if review.state in _ASKS_FOR_CHANGES and not review.dismissed and review.author:
                standing.setdefault(review.author, []).append(review)
            elif review.state in ("APPROVED", "DISMISSED"):
                standing.pop(review.author, None)
        return [one for reviews in standing.values() if await self._may_write(reviews[-1]) for one in reviews]

    async def comments(self, number: int, review: Review) -> list[replies.ReviewComment]:
        return await self._list(replies.ReviewComment, f"pulls/{number}/reviews/{review.id}/comments")

    @abstractmethod
    async def merge(self, number: int, head: str, method: MergeMethod) -> None:
        """Only if `head` is still its last commit."""

    @abstractmethod
    async def _pulls_from(self, branch: str) -> list[Pull]: ...

    @abstractmethod
    async def _job_of(self, check: Check) -> int | None: ...

    @abstractmethod
    async def _may_write(self, review: Review) -> bool: ...

    async def _list(self, kind: type[R], path: str, **options: Any) -> list[R]:
        return [
            read(self.client, kind, one) for one in await self.client.pages(f"{self.path}/{path}", **options)
        ]


class GitHub(Repository):
    async def checks(self, commit: str) -> list[Check]:
        runs = await self._list(replies.CheckRun, f"commits/{commit}/check-runs", key="check_runs")
        checks = [
            Check(
                name=run.name,
                state=_state(run.conclusion or "pending"),
                url=run.html_url,
                summary=clip("\n".join(filter(None, (run.title, run.summary, run.text))), _LONGEST_SUMMARY),
                job_id=run.id if run.app == "github-actions" else None,
            )
            for run in runs
        ]
        return checks + await super().checks(commit)

    async def merge(self, number: int, head: str, method: MergeMethod) -> None:
        await self.client.send(
            "PUT", f"{self.path}/pulls/{number}/merge", {"sha": head, "merge_method": method}
        )

    async def _pulls_from(self, branch: str) -> list[Pull]:
        return await self._list(Pull, "pulls", head=f"{self.owner}:{branch}", state="all")

    async def _job_of(self, check: Check) -> int | None:
        return check.job_id

    async def _may_write(self, review: Review) -> bool:
        try:
            found = await self.client.get(f"{self.path}/collaborators/{quote(review.author, '')}/permission")
        except ForgeRefusal as refusal:
            if refusal.status == 404:  # a bot, or an account that has gone
                return False
            raise
        return read(self.client, replies.Permission, found).permission in ("admin", "write")


class Gitea(Repository):
    async def merge(self, number: int, head: str, method: MergeMethod) -> None:
        await self.client.send(
            "POST", f"{self.path}/pulls/{number}/merge", {"Do": method, "head_commit_id": head}
        )

    async def _pulls_from(self, branch: str) -> list[Pull]:
        """Gitea cannot filter by branch."""
        lately_closed = await self._list(Pull, "pulls", most=50, state="closed", sort="recentupdate")
        return await self._list(Pull, "pulls", state="open") + lately_closed

    async def _job_of(self, check: Check) -> int | None:
        if not (check.url and "/actions/runs/" in check.url):
            return None
        jobs = await self._list(replies.Job, "actions/jobs", key="jobs", status="failure")
        return next((job.id for job in jobs if job.html_url.endswith(check.url)), None)

    async def _may_write(self, review: Review) -> bool:
        return review.official  # only an owner's token may ask for someone else's permission


def _state(word: str) -> CiStatus:
    return "failing" if word in _FAILURES else "pending" if word in ("pending", "stale") else "passing"
