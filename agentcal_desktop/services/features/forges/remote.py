"""git's calls to a project's remote. They run in the project's repository, never in an agent's worktree."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.forges import Unavailable
from agentcal_desktop.domain.records import Project
from agentcal_desktop.domain.text import Text
from agentcal_desktop.services.features.forges import large_files
from agentcal_desktop.services.git.command import FETCH, Git

_TOKEN = "AGENTCAL_FORGE_TOKEN"
_HELPER = f'!f() {{ echo username=x-access-token; echo "password=${_TOKEN}"; }}; f'
_STALL_TIMEOUT = ("http.lowSpeedLimit=1", "http.lowSpeedTime=45")
_PUSH = ("push", "--porcelain", "--no-follow-tags", "--no-recurse-submodules")
_TEMPORARY_FAILURE = re.compile(
    r"could not resolve|failed to connect|couldn't connect|connection (refused|reset|closed)|timed out|too slow"
    r"|unreachable|no route|empty reply|early eof|hung up|(error:|http) (429|5\d\d)|stale info|cannot lock ref"
    r"|no such host|i/o timeout|server error|rate limit",  # Git LFS's wording
    re.IGNORECASE,
)
# Permanent refusals. These win over a temporary failure, as git often adds that the other end hung up.
_REFUSED = re.compile(r"(error:|HTTP) 4(0\d|13|22)|remote rejected|--signed push|failed to sign")
_LOGIN_IN_URL = re.compile(r"(?<=://)[^/@\s]+@")


@dataclass(frozen=True)
class Push:
    commit: str
    branch: str
    replacing: str | None  # the remote branch's tip, if it exists


@dataclass(frozen=True)
class Remote:
    git: Git
    project: Project
    name: str
    lock: asyncio.Lock  # guards the list of worktrees, which a fetch reads
    origin: str | None = None  # the origin that the token is for. None: git uses the user's own login
    token: str = ""

    async def fetch(self, branch: str) -> str:
        """Fetches the branch, and gives its tip."""
        tracking = f"refs/remotes/{self.name}/{branch}"
        tip = await self._listed(branch)
        if tip is None:
            raise Conflict(
                'There is no branch "{branch}" on {name}. Push it there first.', branch=branch, name=self.name
            )
        if tip != await self.git.commit_of(tracking):
            async with self.lock:
                await self._call(*FETCH, self.name, f"+refs/heads/{branch}:{tracking}")
        tip = (await self.git("rev-parse", tracking)).text
        # Fetch LFS objects now: a checkout would lack the token, and would ask a fork for its upstream's
        # objects.
        if await large_files.are_checked_out(self.git, tip):
            with suppress(Conflict):  # the checkout tries again, and says what is missing
                await self._call("lfs", "fetch", self.name, tip)
        return tip

    async def tip(self, branch: str) -> str | None:
        """Gives the remote branch's tip, with its commits fetched. None if there is no such branch."""
        tip = await self._listed(branch)
        return await self.fetch(branch) if tip and not await self.git.commit_of(tip) else tip

    async def push(self, push: Push) -> None:
        """Pushes only if the remote branch is still at `replacing`, or still does not exist. Runs no hook."""
        # Git LFS goes first, so that no pointer is on the remote without its object.
        if await large_files.may_need_upload(self.git, push.commit):
            arguments, updates = await self.hook_input(push)
            await self._call("lfs", "pre-push", *arguments, stdin=updates)
        lease = f"--force-with-lease=refs/heads/{push.branch}:{push.replacing or ''}"
        await self._call(*_PUSH, lease, self.name, f"{push.commit}:refs/heads/{push.branch}")

    async def hook_input(self, push: Push) -> tuple[list[str], bytes]:
        """Gives the arguments and the input line that git would give a pre-push hook."""
        url = (await self.git("remote", "get-url", "--push", self.name)).text
        ref = f"refs/heads/{push.branch}"
        local = ref if await self.git.tip(push.branch) == push.commit else push.commit
        line = f"{local} {push.commit} {ref} {push.replacing or '0' * len(push.commit)}\n"
        return [self.name, url], line.encode()

    async def _listed(self, branch: str) -> str | None:
        listed = await self._call("ls-remote", "--heads", self.name, f"refs/heads/{branch}")
        tips = (line.split("\t") for line in listed.splitlines())
        return next((commit for commit, name in tips if name == f"refs/heads/{branch}"), None)

    async def _call(self, command: str, *arguments: str, stdin: bytes = b"") -> str:
        git, settings = self.git, list(_STALL_TIMEOUT)
        if self.origin:
            # The empty value drops the user's own helpers, which would be handed the token to store. Other
            # hosts keep those helpers: an LFS server may be elsewhere.
            settings += [f"credential.{self.origin}.helper={helper}" for helper in ("", _HELPER)]
            git = git.given({_TOKEN: self.token, "GIT_ASKPASS": "", "SSH_ASKPASS": ""})
        try:
            done = await git.attempt(
                *(part for one in settings for part in ("-c", one)), command, *arguments, stdin=stdin
            )
        except Conflict as hung:
            raise Unavailable(str(hung)) from None
        if done.code:
            problem = Text(
                "git {command} with {name} failed: {complaint}",
                command=command,
                name=self.name,
                complaint=_LOGIN_IN_URL.sub("", done.complaint),
            )
            is_refused = _REFUSED.search(problem)
            raise (
                Unavailable(problem)
                if _TEMPORARY_FAILURE.search(problem) and not is_refused
                else Conflict(problem)
            )
        return done.text
