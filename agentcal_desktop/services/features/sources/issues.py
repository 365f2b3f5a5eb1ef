"""The open issues of a repository on GitHub or Gitea."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from typing import Annotated, Any, cast
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.forges import (
    ForgeKind,
    ForgeRefusal,
    RemoteAddress,
    Unavailable,
    api_url_for,
    site_of,
)
from agentcal_desktop.domain.sources import Found
from agentcal_desktop.domain.states import Priority
from agentcal_desktop.domain.text import Text
from agentcal_desktop.services.features.forges.client import ForgeClient
from agentcal_desktop.services.features.forges.replies import Reply, StrOrEmpty
from agentcal_desktop.services.features.forges.repositories import read
from agentcal_desktop.services.features.forges.service import Forges
from agentcal_desktop.services.features.sources.trackers import RateLimited, retry_on_rate_limit, web_address
from agentcal_desktop.store.source_tables import SourceRow

_PRIORITY_LABEL = re.compile(r"(?:priority\W+)?(low|medium|high|urgent|critical)(?:\W+priority)?")


def _names(labels: Any) -> Any:
    if not isinstance(labels, list):
        return labels or []
    return [label.get("name") or "" if isinstance(label, dict) else label for label in labels]


class Issue(Reply):
    number: int
    title: str
    body: StrOrEmpty = ""
    state: str
    html_url: StrOrEmpty = ""
    labels: Annotated[list[str], BeforeValidator(_names)] = Field([])
    pull_request: object = None

    @property
    def priority(self) -> Priority:
        named = (_PRIORITY_LABEL.fullmatch(label.lower()) for label in self.labels)
        return next((Priority(one[1].replace("critical", "urgent")) for one in named if one), Priority.MEDIUM)


async def client_for(
    forges: Forges, source: SourceRow, token: str | None, last: ForgeClient | None
) -> ForgeClient:
    """Gives the source's client. Reuses `last` if it still fits, as its cache spares the rate limit."""
    kind = cast(ForgeKind, source.kind)
    try:
        api_url = api_url_for(kind, source.url or "")
    except ValueError as error:
        raise Conflict("The address {error}.", error=error) from None
    if not token:
        with suppress(Conflict):
            token = (await forges.client(kind, api_url)).token
    if not token:
        raise Conflict("There is no token for {site}. Edit the source and enter one.", site=site_of(api_url))
    return (
        last if last and (last.api_url, last.token) == (api_url, token) else ForgeClient(kind, api_url, token)
    )


class Issues:
    wording = "found_issue"

    def __init__(self, source: SourceRow, client: ForgeClient, remote: RemoteAddress | None) -> None:
        self._source, self._client = source, client
        self._path = f"/repos/{source.repository}/issues"
        self._site = site_of(client.api_url)
        self.place = f"issues:{urlsplit(self._site).netloc}/{source.repository}".lower()
        # In a pull request to another repository, the number would close some other issue.
        self._is_own = (
            remote is None or f"{remote.owner}/{remote.name}".lower() == str(source.repository).lower()
        )

    async def pages(self) -> AsyncIterator[list[Found]]:
        query: dict[str, Any] = {"state": "open"}
        if self._source.labels:
            query["labels"] = ",".join(self._source.labels)
        if self._client.kind == "gitea":
            query["type"] = "issues"
        listed = await self._ask(lambda: self._client.pages(self._path, **query))
        for first in range(0, len(listed), 100):
            issues = [read(self._client, Issue, one) for one in listed[first : first + 100]]
            yield [self._found(issue) for issue in issues if self._is_wanted(issue)]

    async def in_full(self, found: Found) -> Found:
        return found

    async def is_closed(self, key: str) -> bool:
        try:
            issue = await self._ask(lambda: self._client.get(f"{self._path}/{key}"))
        except ForgeRefusal as refusal:
            if refusal.status in (404, 410):  # the issue was deleted, since the list was just readable
                return True
            raise
        return read(self._client, Issue, issue).state == "closed"

    def _is_wanted(self, issue: Issue) -> bool:
        """Filters again: GitHub lists pull requests too, and Gitea ignores a label that does not exist."""
        has_labels = set(map(str.casefold, self._source.labels)) <= set(map(str.casefold, issue.labels))
        return has_labels and issue.state == "open" and issue.pull_request is None

    def _found(self, issue: Issue) -> Found:
        body, repository = issue.body.replace("\r\n", "\n"), self._source.repository
        url = web_address(issue.html_url, f"{self._site}/{repository}/issues/{issue.number}")
        return Found(
            key=str(issue.number),
            title=issue.title,
            text=f"{issue.title}\n{url}\n\n{body}".strip(),
            quote=body or issue.title,
            origin=Text("issue #{number} of {repository}", number=issue.number, repository=repository),
            url=url,
            priority=issue.priority,
            closes=issue.number if self._is_own else None,
        )

    async def _ask(self, request: Callable[[], Awaitable[Any]]) -> Any:
        async def once() -> Any:
            try:
                return await request()
            except Unavailable as pause:
                if pause.until and pause.is_rate_limit:
                    raise RateLimited(pause.until) from None
                raise
            except ForgeRefusal as refusal:
                if refusal.status == 401:
                    raise Conflict(
                        "{host} does not accept the token (401). Edit the source and enter a new one.",
                        host=self._site,
                    ) from None
                raise

        return await retry_on_rate_limit(once)
