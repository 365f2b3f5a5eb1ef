"""git's calls to a project's remote. They run in the project's repository, never in an agent's worktree."""

import asyncio
import re
from dataclasses import dataclass

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.forges import Unavailable
from agentcal_desktop.domain.records import Project
from agentcal_desktop.services.git import Git
from agentcal_desktop.services.worktrees import remote_branch

_TOKEN = "AGENTCAL_FORGE_TOKEN"
_HELPER = f'!f() {{ echo username=x-access-token; echo "password=${_TOKEN}"; }}; f'
_PATIENCE = ("http.lowSpeedLimit=1", "http.lowSpeedTime=45", "push.gpgSign=false")
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules")
_PUSH = ("push", "--porcelain", "--no-follow-tags", "--no-recurse-submodules")
_WILL_PASS = re.compile(
    r"could not resolve|failed to connect|couldn't connect|connection (refused|reset|closed)|timed out|too slow"
    r"|unreachable|no route|empty reply|early eof|hung up|(error:|http) (429|5\d\d)|stale info|cannot lock ref",
    re.IGNORECASE,
)
_LOGIN_IN_URL = re.compile(r"(?<=://)[^/@\s]+@")


@dataclass(frozen=True)
class Remote:
    git: Git
    project: Project
    lock: asyncio.Lock  # of the list of worktrees, which a fetch reads
    origin: str | None = None  # that the token is for. Without one, git logs in as the user has set it up
    token: str = ""

    async def fetch(self, branch: str) -> str:
        """Gives its tip."""
        tracking = remote_branch(self.project, branch)
        tip = await self._listed(branch)
        if tip is None:
            raise Conflict(f'There is no branch "{branch}" on {self.project.remote}. Push it there first.')
        if tip != await self.git.commit_of(tracking):
            async with self.lock:
                await self._call(*_FETCH, self.project.remote, f"+refs/heads/{branch}:{tracking}")
        return (await self.git("rev-parse", tracking)).text

    async def tip(self, branch: str) -> str | None:
        """With its commits fetched. None if there is no such branch."""
        tip = await self._listed(branch)
        return await self.fetch(branch) if tip and not await self.git.commit_of(tip) else tip

    async def push(self, commit: str, branch: str, replacing: str | None) -> None:
        """Only if the branch is still at `replacing`, or still does not exist."""
        lease = f"--force-with-lease=refs/heads/{branch}:{replacing or ''}"
        await self._call(*_PUSH, lease, self.project.remote, f"{commit}:refs/heads/{branch}")

    async def _listed(self, branch: str) -> str | None:
        listed = await self._call("ls-remote", "--heads", self.project.remote, f"refs/heads/{branch}")
        tips = (line.split("\t") for line in listed.splitlines())
        return next((commit for commit, name in tips if name == f"refs/heads/{branch}"), None)

    async def _call(self, command: str, *arguments: str) -> str:
        git, settings = self.git, list(_PATIENCE)
        if self.origin:
            # The empty value drops the user's own helpers, which would be handed the token to store.
            settings += ["credential.helper=", f"credential.{self.origin}.helper={_HELPER}"]
            git = git.given({_TOKEN: self.token, "GIT_ASKPASS": "", "SSH_ASKPASS": ""})
        try:
            done = await git.attempt(*(part for one in settings for part in ("-c", one)), command, *arguments)
        except Conflict as hung:
            raise Unavailable(str(hung)) from None
        if done.code:
            problem = (
                f"git {command} with {self.project.remote} failed: {_LOGIN_IN_URL.sub('', done.complaint)}"
            )
            is_refused = re.search(r"(error:|HTTP) 4(0\d|13|22)|remote rejected", problem)
            raise Unavailable(problem) if _WILL_PASS.search(problem) and not is_refused else Conflict(problem)
        return done.text
