"""Sentry, hosted or self-hosted: its unresolved issues, each with the stack trace of its latest event."""

import json
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

from agentcal_desktop.domain.errors import Conflict, NotFound
from agentcal_desktop.domain.sources import Found
from agentcal_desktop.domain.states import Priority
from agentcal_desktop.domain.text import Text
from agentcal_desktop.services.features.sources.sentry_reports import Event, Issue
from agentcal_desktop.services.features.sources.trackers import RateLimited, retry_on_rate_limit, web_address
from agentcal_desktop.services.support import http
from agentcal_desktop.store.source_tables import SourceRow
from agentcal_desktop.store.tables import utc_now

_MOST_PAGES = 100
_UNSTATED_LIMIT, _LONGEST_LIMIT = 60, 3600  # seconds


class Sentry:
    """A Sentry tracker. Sends one request at a time, to stay under Sentry's limit on concurrent requests."""

    wording = "found_error"

    def __init__(self, source: SourceRow, token: str | None) -> None:
        if not token:
            raise Conflict("The source has no token. Edit it and enter one.")
        self._source, self._token = source, token
        self._site = (source.url or "").removesuffix("/api/0")
        self._host = urlsplit(self._site).netloc
        self._issues = f"/organizations/{source.organization}/issues"
        self._spent_until: datetime | None = None
        self.place = f"sentry:{self._host}/{source.organization}/{source.project}".lower()

    async def pages(self) -> AsyncIterator[list[Found]]:
        source, query = self._source, {"query": "is:unresolved", "statsPeriod": ""}
        for _ in range(_MOST_PAGES):
            page, cursor = await self._get(f"/projects/{source.organization}/{source.project}/issues/", query)
            if not isinstance(page, list):
                raise self._unreadable()
            with self._reading():
                issues = [Issue.model_validate(one) for one in page]
            yield [
                self._found(one)
                for one in issues
                if one.status == "unresolved" and one.count >= source.min_events
            ]
            if cursor in (None, query.get("cursor")):
                return
            query = query | {"cursor": cursor or ""}
        raise Conflict(
            "Only the first {most_pages} pages of unresolved issues are read.", most_pages=_MOST_PAGES
        )

    async def in_full(self, found: Found) -> Found:
        try:
            event, _ = await self._get(f"{self._issues}/{found.key}/events/latest/")
            trace = Event.model_validate(event).text()
        except (
            NotFound,
            ValueError,
            TypeError,
        ):  # the issue's events have expired, or one odd event would block the other issues
            trace = ""
        return replace(
            found, quote=found.text, text=f"{found.text}\n\n{trace or 'Sentry gave no stack trace.'}"
        )

    async def is_closed(self, key: str) -> bool:
        try:
            issue, _ = await self._get(f"{self._issues}/{key}/")
        except NotFound:
            return False  # an older Sentry, or a narrower token, also gives 404
        with self._reading():
            return Issue.model_validate(issue).status in ("resolved", "ignored")

    def _found(self, issue: Issue) -> Found:
        link = f"{self._site}{self._issues}/{issue.id}/"
        return Found(
            key=issue.id,
            title=f"Fix {issue.title}",
            text=issue.summary(),
            origin=Text("Sentry issue {id} of {project}", id=issue.id, project=self._source.project),
            url=web_address(issue.permalink, link),
            priority=Priority.HIGH if issue.level == "fatal" else Priority.MEDIUM,
        )

    async def _get(self, path: str, query: Mapping[str, str] | None = None) -> tuple[Any, str | None]:
        """Gives the reply and the next page's cursor. The link's URL is never followed, wherever it points."""
        return await retry_on_rate_limit(partial(self._get_once, path, query))

    async def _get_once(self, path: str, query: Mapping[str, str] | None) -> tuple[Any, str | None]:
        if self._spent_until and self._spent_until > utc_now():
            raise RateLimited(self._spent_until)
        url = f"{self._site}/api/0{path}{'?' if query else ''}{urlencode(query or {})}"
        try:
            reply = await http.request("GET", url, {"Authorization": f"Bearer {self._token}"})
        except http.Unreachable as error:
            reason = error.reason or Text("No answer came.")
            raise Conflict("{host} cannot be reached. {reason}", host=self._host, reason=reason) from None
        self._judge(reply)
        with self._reading():
            link = reply.next_link  # always there; `results` says whether it leads anywhere
            if link.get("results") != "true":
                return json.loads(reply.body), None
            return json.loads(reply.body), link.get("cursor") or parse_qs(urlsplit(link["url"]).query)[
                "cursor"
            ][0]

    def _judge(self, reply: http.HttpReply) -> None:
        if reply.status == 429:
            raise RateLimited(_reset(reply.headers) or utc_now() + timedelta(seconds=_UNSTATED_LIMIT))
        if reply.headers.get("X-Sentry-Rate-Limit-Remaining") == "0":
            self._spent_until = _reset(reply.headers)
        if reply.status == 404:
            raise NotFound(
                "{host} has no such project (404). Check the organization and the project.", host=self._host
            )
        if 300 <= reply.status < 400:
            raise Conflict(
                "{host} redirects elsewhere ({status}). Check the address and the slugs.",
                host=self._host,
                status=reply.status,
            )
        if reply.status == 401:
            raise Conflict(
                "{host} does not accept the token (401). Edit the source and enter a new one.",
                host=self._host,
            )
        if reply.status == 403:
            raise Conflict(
                "{host} refuses the token (403). It needs the scopes project:read and event:read.",
                host=self._host,
            )
        if reply.status != 200:
            raise Conflict("{host} answered {status}.", host=self._host, status=reply.status)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, KeyError, RecursionError):
            raise self._unreadable() from None

    def _unreadable(self) -> Conflict:
        return Conflict("{site} does not answer as Sentry would. Check the address.", site=self._site)


def _reset(headers: Mapping[str, str]) -> datetime | None:
    now, waits = utc_now(), []
    for name, start in (("Retry-After", 0.0), ("X-Sentry-Rate-Limit-Reset", now.timestamp())):
        with suppress(KeyError, ValueError):
            waits.append(float(headers[name]) - start)
    return now + timedelta(seconds=min(max(1, *waits), _LONGEST_LIMIT)) if waits else None
