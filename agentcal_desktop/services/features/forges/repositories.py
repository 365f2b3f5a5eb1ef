"""One repository on a forge, through its API."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, ClassVar, TypeVar
from urllib.parse import quote

from pydantic import ValidationError

from agentcal_desktop.domain.diffs import MergeMethod
from agentcal_desktop.domain.forges import Check, ForgeRefusal, RemoteAddress
from agentcal_desktop.runner.text import plain
from agentcal_desktop.services.features.forges import checks, replies
from agentcal_desktop.services.features.forges.client import ForgeClient
from agentcal_desktop.services.features.forges.replies import Pull, Review

R = TypeVar("R", bound=replies.Reply)

_LOG_TAIL = 12_000


def read(client: ForgeClient, kind: type[R], data: Any) -> R:
    try:
        return kind.model_validate(data)
    except ValidationError:
        raise client.unreadable() from None


class Repository(ABC):
    """The repository that pull requests are opened in. Their branches are in `fork`, if that is set."""

    template_folders: ClassVar[Sequence[str]]  # where the forge looks for a pull request's template

    def __init__(self, client: ForgeClient, owner: str, name: str, fork: RemoteAddress | None = None) -> None:
        self.client, self.owner, self.fork = client, owner, fork
        self.path = _path(owner, name)

    async def pull(self, number: int) -> Pull:
        return read(self.client, Pull, await self.client.get(f"{self.path}/pulls/{number}"))

    async def find(self, branch: str, besides: Sequence[int]) -> Pull | None:
        """Finds a pull request from this branch that an agent opened, or AgentCal just before a crash.

        Ignores pull requests from other people's forks.
        """
        fork = await self._fork()
        found = [
            pull
            for pull in await self._pulls_from(fork.owner if fork else self.owner, branch)
            if branch in (pull.branch, pull.label)  # Gitea renames the ref of a branch that was deleted
            and pull.source_id == (fork.id if fork else pull.repository_id)
            and pull.number not in besides
        ]
        return max(found, key=lambda pull: (pull.state == "open", pull.number), default=None)

    async def open(self, branch: str, target: str, title: str, body: str, draft: bool) -> Pull:
        fork = await self._fork()
        wanted = {"head": f"{fork.owner}:{branch}" if fork else branch, "base": target, "body": body}
        wanted |= self._opening(title, draft, fork)
        return read(self.client, Pull, await self.client.send("POST", f"{self.path}/pulls", wanted))

    async def retarget(self, number: int, target: str) -> None:
        await self.client.send("PATCH", f"{self.path}/pulls/{number}", {"base": target})

    async def checks(self, commit: str) -> list[Check]:
        statuses = await self._list(replies.CommitStatus, f"commits/{commit}/status", key="statuses")
        return [checks.of_status(one) for one in statuses]

    async def log_tail(self, check: Check) -> str:
        """Gives the end of a check's log. Empty if the forge has no log, or hides it from this token."""
        with suppress(ForgeRefusal):
            if job_id := await self._job_of(check):
                tail = await self.client.tail(f"{self.path}/actions/jobs/{job_id}/logs", _LOG_TAIL)
                return "\n".join(map(plain, tail.split("\n"))).strip()
        return ""

    async def reviews(self, number: int, bots: Sequence[str]) -> list[Review]:
        """Gives the standing change requests and comments by writers, by `bots`, or by the token's owner."""
        standing: dict[str, list[Review]] = {}
        for review in await self._list(Review, f"pulls/{number}/reviews"):
            earlier = standing.get(review.author, [])
            if (review.asks_for_changes or review.is_comment) and not review.dismissed and review.author:
                standing[review.author] = [*earlier, review]
            elif review.state in ("APPROVED", "DISMISSED"):
                standing[review.author] = [
                    one for one in earlier if one.is_comment and review.state == "DISMISSED"
                ]
        return [
            one
            for reviews in standing.values()
            if reviews and await self._review_counts(max(reviews, key=lambda one: one.official), bots)
            for one in reviews
        ]

    async def comments(self, number: int, review: Review) -> list[replies.ReviewComment]:
        return await self._list(replies.ReviewComment, f"pulls/{number}/reviews/{review.id}/comments")

    @abstractmethod
    async def merge(self, number: int, head: str, method: MergeMethod) -> bool:
        """Merges within the branch's rules, if `head` is still the last commit. True if it was only queued."""

    @abstractmethod
    async def is_blocked(self, pull: Pull) -> bool:
        """Whether the branch's rules are known to forbid the merge for now."""

    @abstractmethod
    async def is_queued(self, pull: Pull) -> bool: ...

    @abstractmethod
    async def leave_queue(self, pull: Pull) -> None:
        """Takes the pull request out of the forge's merge queue, if it is in one."""

    @abstractmethod
    def _opening(self, title: str, draft: bool, fork: replies.Fork | None) -> dict[str, Any]:
        """Gives the fields of a new pull request in which forges differ."""

    @abstractmethod
    async def _pulls_from(self, owner: str, branch: str) -> list[Pull]: ...

    @abstractmethod
    async def _job_of(self, check: Check) -> int | None: ...

    @abstractmethod
    async def _may_write(self, review: Review) -> bool: ...

    async def _review_counts(self, review: Review, bots: Sequence[str]) -> bool:
        if review.is_by(bots) or await self._may_write(review):
            return True
        # The person's own reviews count, though they may have write access only to their fork.
        return (
            bool(self.fork)
            and review.author == read(self.client, replies.User, await self.client.get("/user")).login
        )

    async def _has_write_permission(self, login: str) -> bool | None:
        """Whether the user may write to the repository. None if this token may not ask."""
        try:
            found = await self.client.get(f"{self.path}/collaborators/{quote(login, '')}/permission")
        except ForgeRefusal as refusal:
            if refusal.status == 404:  # a bot, or a deleted account
                return False
            if refusal.status == 403:
                return None
            raise
        return read(self.client, replies.Permission, found).permission in ("owner", "admin", "write")

    async def _fork(self) -> replies.Fork | None:
        """Gets the fork under its current name, since a remote's URL keeps working after a rename."""
        if self.fork is None:
            return None
        return read(self.client, replies.Fork, await self.client.get(_path(self.fork.owner, self.fork.name)))

    async def _list(self, kind: type[R], path: str, **options: Any) -> list[R]:
        return [
            read(self.client, kind, one) for one in await self.client.pages(f"{self.path}/{path}", **options)
        ]


def _path(owner: str, name: str) -> str:
    return f"/repos/{quote(owner)}/{quote(name)}"
