"""The address of a git remote, and the host behind an SSH alias."""

import re
import shlex
from contextlib import suppress

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.forges import ssh_destination, web_host
from agentcal_desktop.services.git.command import Git
from agentcal_desktop.services.support.programs import run_program

_SECONDS = 10
_PUTTY = re.compile(r"\b(plink|putty|tortoiseplink)\b", re.IGNORECASE)


async def remote_url(git: Git, name: str) -> str:
    found = await git.attempt("remote", "get-url", name)
    if found.code:
        raise Conflict(
            '{folder} has no remote "{name}". Add it, or choose another.', folder=git.folder, name=name
        )
    return found.text


async def host_behind_alias(git: Git, url: str) -> str | None:
    """Resolves the URL's SSH alias by asking the ssh that git would use. `-G` connects to nothing."""
    command = await _ssh_command(git)
    if not (destination := ssh_destination(url)) or _PUTTY.search(command):  # PuTTY has no -G
        return None
    # As an alias, the command gets the shell and the folder that git would give it, on Windows too.
    argv = ["git", "-c", f"alias.agentcal-ssh=!{command}", "agentcal-ssh", "-G", *destination]
    with suppress(Conflict):
        answer = await run_program(argv, git.environment, git.folder, seconds=_SECONDS)
        if found := re.search(r"^hostname (\S+)", answer.text, re.MULTILINE):
            return web_host(found[1])
    return None


async def _ssh_command(git: Git) -> str:
    """Gives the ssh command that git would use, in git's order of precedence."""
    return (
        git.environment.get("GIT_SSH_COMMAND")
        or (await git.attempt("config", "--get", "core.sshCommand")).text
        or shlex.quote(git.environment.get("GIT_SSH") or "ssh")
    )
