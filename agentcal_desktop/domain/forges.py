"""Forges and pull requests: the records, and the rules that need no network."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal
from urllib.parse import urlsplit

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.records import CiStatus
from agentcal_desktop.domain.text import Text

ForgeKind = Literal["github", "gitea"]
PullState = Literal["open", "merged", "closed"]

GITHUB_API = "https://api.github.com"
BLOCKED = Text("The rules of the target branch do not allow the merge yet.")

_PORTS = {"http": 80, "https": 443}
_SCP_LIKE = re.compile(r"((?:[^@/]+@)?[^:/]{2,}):(?!//)(.+)")


@dataclass(frozen=True, slots=True, kw_only=True)
class Forge:
    """A host of repositories. Its token is in the secrets file."""

    id: str
    kind: ForgeKind  # Forgejo speaks Gitea's API
    api_url: str
    host: str  # as git remotes name it
    has_token: bool
    created_at: datetime
    updated_at: datetime


@dataclass(frozen=True, slots=True)
class ForgeTrial:
    ok: bool
    login: str | None  # the account that owns the token
    error: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Check:
    """A check run or a commit status."""

    name: str
    state: CiStatus
    url: str | None = None
    summary: str = ""
    job_id: int | None = None  # set if the forge itself ran the check, and has its log


@dataclass(frozen=True, slots=True, kw_only=True)
class PullRequest:
    """As the forge last showed it."""

    task_id: str
    number: int
    url: str
    state: PullState
    target: str  # the branch that it merges into
    head: str | None
    checks: list[Check] = field(default_factory=list)
    draft: bool = False
    conflicts: list[str] = field(default_factory=list)
    changes_requested_by: list[str] = field(default_factory=list)
    stacked_on: list[str] = field(default_factory=list)  # the tasks that must be merged first
    follow_ups: int = 0  # messages sent to the agent since the person was last asked
    problem: str | None = None  # why this record is stale, or what the merge waits for


@dataclass(frozen=True, slots=True)
class RemoteAddress:
    host: str
    origin: str | None  # None for a remote that is reached by SSH
    owner: str
    name: str


class ForgeRefusal(Conflict):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Behind(ForgeRefusal):
    """The target branch's rules require the pull request to contain the target's latest commit."""


class UnknownField(ForgeRefusal):
    """The server is too old to know a field that a GraphQL query names."""


class Unavailable(Conflict):
    """An outage or a rate limit: worth trying again."""

    def __init__(self, message: str, until: datetime | None = None, is_rate_limit: bool = False) -> None:
        super().__init__(message)
        self.until = until
        self.is_rate_limit = is_rate_limit


def ci_status(checks: Sequence[Check]) -> CiStatus | None:
    worst_first: tuple[CiStatus, ...] = ("failing", "pending", "passing")
    return next((state for state in worst_first if any(check.state == state for check in checks)), None)


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname
    port = "" if parts.port in (None, _PORTS.get(parts.scheme)) else f":{parts.port}"
    return f"{parts.scheme}://{host}{port}"


def api_url_for(kind: ForgeKind, address: str) -> str:
    """Gives the API's URL from the address of the API or the site. Raises `ValueError` with the problem."""
    parts = urlsplit(address if "://" in address else f"https://{address}")
    if parts.scheme not in _PORTS or not re.fullmatch(r"[\w.:-]+", parts.hostname or ""):
        raise ValueError(Text("must be a web address, such as https://git.example.com"))
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError(Text("must hold no user name, token or query"))
    origin, host = origin_of(parts.geturl()), (parts.hostname or "").removeprefix("api.").removeprefix("www.")
    if kind == "gitea":
        return f"{origin}{parts.path.rstrip('/').removesuffix('/api/v1')}/api/v1"
    if host == "github.com" or host.endswith(".ghe.com"):
        return f"https://api.{host}"
    return f"{origin}/api/v3"


def site_of(api_url: str) -> str:
    """Gives the origin of the website that hosts this API's repositories."""
    origin = origin_of(api_url)
    return origin if urlsplit(api_url).path else origin.replace("://api.", "://", 1)


def parse_remote(url: str) -> RemoteAddress | None:
    """Parses a git remote. Gives None for a local path, or anything else without an owner and repository."""
    url = _as_url(url)
    try:
        parts = urlsplit(url)
        origin = origin_of(url) if parts.scheme in _PORTS else None
    except ValueError:
        return None
    names = parts.path.strip("/").removesuffix(".git").split("/")[-2:]
    if (
        not parts.hostname
        or len(names) < 2
        or not all(re.fullmatch(r"(?!\.+$)[\w.-]+", one) for one in names)
    ):
        return None
    return RemoteAddress(web_host(parts.hostname), origin, *names)


def web_host(host: str) -> str:
    """Gives the website's host name. GitHub has a second name, for SSH through port 443."""
    return "github.com" if host.lower() == "ssh.github.com" else host.lower()


def ssh_destination(url: str) -> list[str] | None:
    """Gives the ssh arguments with which git reaches this remote, or None if the remote does not use SSH."""
    found = re.match(r"(?:ssh|git\+ssh|ssh\+git)://(\w[^/:]*)(?::(\d+))?/", _as_url(url))
    return [*(["-p", found[2]] if found[2] else []), found[1]] if found else None


def _as_url(remote: str) -> str:
    scp = _SCP_LIKE.fullmatch(remote)
    return f"ssh://{scp[1]}/{scp[2]}" if scp else remote
