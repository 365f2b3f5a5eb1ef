"""HTTP to one forge: its token, paging, conditional requests, and waiting out limits and outages."""

import json
from collections import OrderedDict
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlencode, urljoin, urlsplit

from agentcal_desktop.domain.forges import ForgeKind, ForgeRefusal, Unavailable, UnknownField, origin_of
from agentcal_desktop.domain.retries import backoff
from agentcal_desktop.domain.text import Text, edited, joined
from agentcal_desktop.runner.text import Masker
from agentcal_desktop.services.support import http
from agentcal_desktop.services.support.http import HttpReply
from agentcal_desktop.store.tables import utc_now

FIRST_PAUSE = timedelta(seconds=15)
_LONGEST_PAUSE = timedelta(minutes=15)
_LONGEST_LIMIT = timedelta(hours=1)
_UNSTATED_LIMIT = timedelta(minutes=1)  # GitHub asks for at least this
_AFTER_BAD_TOKEN = timedelta(minutes=5)  # GitHub locks an account that keeps sending a bad token
_MOST_PAGES, _MOST_REDIRECTS, _MOST_REMEMBERED = 200, 5, 600
_PAGE_SIZES: dict[ForgeKind, dict[str, int]] = {"github": {"per_page": 100}, "gitea": {"limit": 50}}
_HEADERS = {
    "github": {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"},
    "gitea": {"Accept": "application/json"},
}


class ForgeClient:
    """The client of one forge's API. During an outage or a rate limit, it sends nothing.

    Raises `Unavailable` for temporary failures, and `ForgeRefusal` for the rest.
    """

    def __init__(self, kind: ForgeKind, api_url: str, token: str) -> None:
        self.kind, self.api_url, self.token = kind, api_url, token
        self._host = urlsplit(api_url).netloc
        self._remembered: OrderedDict[str, HttpReply] = OrderedDict()
        self._failures = 0
        self._outage: Unavailable | None = None
        self._refused_until: datetime | None = None

    @property
    def wants_new_token(self) -> bool:
        return self._refused_until is not None and self._refused_until <= utc_now()

    async def get(self, path: str, **query: object) -> Any:
        return self._json(await self._get(self._url(path, query)))

    async def pages(
        self, path: str, key: str | None = None, most: int | None = None, **query: object
    ) -> list[Any]:
        """Gives the items of every page, or the first `most`. `key` names the list, where a page is an object."""
        items: list[Any] = []
        query |= _PAGE_SIZES[self.kind]
        url = self._url(path, query | {"page": 1})
        for following in range(2, _MOST_PAGES + 2):
            reply = await self._get(url)
            page = self._json(reply)
            page = (page.get(key) if key and isinstance(page, dict) else page) or []
            if not isinstance(page, list):
                raise self.unreadable()
            items += page
            # Gitea pages statuses and reviews without a link, and gives only their total.
            total = reply.headers.get("X-Total-Count", "")
            linked = urlsplit(reply.next_link.get("url", "")).query
            has_more = linked or (total.isdecimal() and len(items) < int(total))
            if not (page and has_more) or (most and len(items) >= most):
                return items[:most]
            next_query = linked or urlencode(query | {"page": following})
            url = f"{self.api_url}{path}?{next_query}"  # ignores the link's own host and path
        raise ForgeRefusal(
            Text(
                "{host} lists more than {most_pages} pages of {path}.",
                host=self._host,
                most_pages=_MOST_PAGES,
                path=path,
            ),
            200,
        )

    async def send(self, method: str, path: str, body: dict[str, Any]) -> Any:
        return self._json(await self._request(method, self._url(path, {}), body))

    async def graphql(self, query: str, **variables: object) -> Any:
        """Sends a query to GitHub's GraphQL API, which reports errors with the status 200."""
        url = f"{self.api_url.removesuffix('/v3')}/graphql"
        answer = self._json(await self._request("POST", url, {"query": query, "variables": variables}))
        try:
            errors = answer.get("errors") or ()
            kinds = {one.get("type") or one.get("extensions", {}).get("code") for one in errors}
            said = Masker([self.token])(". ".join(one["message"].rstrip(".") for one in errors))[:500]
        except (KeyError, TypeError, AttributeError):
            raise self.unreadable() from None
        if kinds & {"RATE_LIMITED", "RATE_LIMIT"}:
            raise self._outage or self._pause(
                Text("{host} is limiting the rate of requests.", host=self._host), is_rate_limit=True
            )
        if errors:
            refusal = UnknownField if "undefinedField" in kinds else ForgeRefusal
            raise refusal(Text("{host} refused: {said}.", host=self._host, said=said), 200)
        return answer.get("data")

    async def tail(self, path: str, size: int) -> str:
        """Gives the last `size` bytes of a download. A redirect to another host is followed without the token."""
        reply = await self._request("GET", self._url(path, {}), keep=size)
        return Masker([self.token])(reply.body.decode("utf-8-sig", errors="replace"))

    def unreadable(self) -> ForgeRefusal:
        return ForgeRefusal(
            Text(
                "{api_url} does not answer as a {kind} API would. Check its address.",
                api_url=self.api_url,
                kind=self.kind,
            ),
            200,
        )

    def _url(self, path: str, query: Mapping[str, object]) -> str:
        return f"{self.api_url}{path}{'?' if query else ''}{urlencode(query)}"

    def _json(self, reply: HttpReply) -> Any:
        try:
            return json.loads(reply.body or b"null")
        except (ValueError, RecursionError):
            raise self.unreadable() from None

    async def _get(self, url: str) -> HttpReply:
        known = self._remembered.get(url)
        reply = await self._request("GET", url, etag=known.headers["ETag"] if known else None)
        reply = known if known and reply.status == 304 else reply
        self._remembered.pop(url, None)
        if "ETag" in reply.headers:
            self._remembered[url] = reply
            if len(self._remembered) > _MOST_REMEMBERED:
                self._remembered.popitem(last=False)
        return reply

    async def _request(
        self, method: str, url: str, body: object = None, etag: str | None = None, keep: int | None = None
    ) -> HttpReply:
        if self._outage and self._outage.until and self._outage.until > utc_now():
            raise Unavailable(str(self._outage), self._outage.until, self._outage.is_rate_limit)
        if self._refused_until and not self.wants_new_token:
            raise self._bad_token()
        for _ in range(_MOST_REDIRECTS):
            is_own = origin_of(url) == origin_of(self.api_url)
            if not (is_own or keep):
                raise ForgeRefusal(
                    Text(
                        "{host} redirects to {origin}. Correct its address.",
                        host=self._host,
                        origin=origin_of(url),
                    ),
                    301,
                )
            headers = {"If-None-Match": etag} if etag else {}
            if is_own:
                headers |= _HEADERS[self.kind] | {"Authorization": f"Bearer {self.token}"}
            try:
                reply = await http.request(method, url, headers, body, keep or http.LONGEST_REPLY)
            except http.Unreachable as error:
                if not is_own:
                    raise ForgeRefusal(
                        Text("{origin} cannot be reached.", origin=origin_of(url)), 502
                    ) from None
                reason = error.reason or Text("No answer came.")
                raise self._pause(
                    Text("{host} cannot be reached. {reason}", host=self._host, reason=reason)
                ) from None
            if reply.status in (301, 302, 303, 307, 308) and "Location" in reply.headers:
                url = urljoin(url, reply.headers["Location"])
            elif is_own:
                return self._judged(reply)
            elif reply.status == 200:
                return reply
            else:
                raise ForgeRefusal(
                    Text("{origin} answered {status}.", origin=origin_of(url), status=reply.status),
                    reply.status,
                )
        raise ForgeRefusal(Text("{host} keeps redirecting.", host=self._host), 301)

    def _judged(self, reply: HttpReply) -> HttpReply:
        stated = _stated_wait(reply.headers)
        limited = Text("{host} is limiting the rate of requests.", host=self._host)
        if reply.status < 400:
            self._failures, self._outage = (
                0,
                Unavailable(limited, stated, is_rate_limit=True) if stated else None,
            )
            return reply
        said = Masker([self.token])(_complaint(reply.body))
        if reply.status == 429 or (reply.status == 403 and (stated or "rate limit" in said.lower())):
            raise self._pause(limited, stated, is_rate_limit=True)
        if reply.status >= 500:
            raise self._pause(
                Text("{host} is failing ({status}).", host=self._host, status=reply.status), stated
            )
        if reply.status == 401:
            self._refused_until = utc_now() + _AFTER_BAD_TOKEN
            raise self._bad_token()
        refused = Text(
            "{host} refused ({status}): {said}.",
            host=self._host,
            status=reply.status,
            said=edited(said, lambda words: words.rstrip(".")),
        )
        hint = Text("Check that the token may read and write this repository.")
        raise ForgeRefusal(joined(" ", [refused, hint if reply.status in (403, 404) else None]), reply.status)

    def _pause(self, why: str, until: datetime | None = None, is_rate_limit: bool = False) -> Unavailable:
        pause = backoff(self._failures, _UNSTATED_LIMIT if is_rate_limit else FIRST_PAUSE, _LONGEST_PAUSE)
        self._failures += 1
        self._outage = Unavailable(why, until or utc_now() + pause, is_rate_limit)
        return Unavailable(why, self._outage.until, is_rate_limit)

    def _bad_token(self) -> ForgeRefusal:
        return ForgeRefusal(
            Text("{host} does not accept the token. Enter a new one in Settings.", host=self._host), 401
        )


def _stated_wait(headers: Mapping[str, str]) -> datetime | None:
    now = utc_now()
    if (after := headers.get("Retry-After", "")).isdecimal():
        seconds = float(after)
    elif headers.get("X-RateLimit-Remaining") == "0" and headers.get("X-RateLimit-Reset", "").isdecimal():
        seconds = float(headers["X-RateLimit-Reset"]) - now.timestamp()
    else:
        return None
    return now + timedelta(seconds=min(seconds, _LONGEST_LIMIT.total_seconds())) if seconds > 0 else None


def _complaint(body: bytes) -> str:
    try:
        said = json.loads(body)
        details = [
            one.get("message") or f"{one.get('field')} is {one.get('code')}" if isinstance(one, dict) else one
            for one in said.get("errors") or ()
        ]
        return ". ".join(str(part) for part in (said["message"], *details) if part)[:500] or Text(
            "no reason given"
        )
    except (ValueError, KeyError, TypeError, AttributeError):
        return Text("no reason given")
