"""The user's pre-push hook. It runs apart from the push, whose environment holds the forge's token."""

import os
import shlex
from pathlib import Path

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.sandbox import Blocked
from agentcal_desktop.domain.text import Text
from agentcal_desktop.runner.text import plain
from agentcal_desktop.services.features.forges.remote import Push, Remote
from agentcal_desktop.services.git.command import Git

_LONGEST_OUTPUT = 8000
# Git LFS's part of a hook would upload without the token. `Remote.push` uploads instead.
_VARIABLES = {"GIT_LFS_SKIP_PUSH": "1", "GIT_TERMINAL_PROMPT": "0"}


async def objection(remote: Remote, push: Push, checkout: Git) -> str | None:
    """Runs the pre-push hook, and gives the end of its output if it refuses.

    The hook is that of the user's checkout, and it runs in `checkout`, where the files are the branch's.
    """
    hook = Path((await remote.git.with_user_hooks()).hooks or "", "pre-push")
    if not (hook.is_file() and os.access(hook, os.X_OK)):
        return None
    arguments, updates = await remote.hook_input(push)
    # An alias, since `git hook run` passes no input before git 2.40. Not through `Git`, whose options
    # would change how the hook's own git commands behave.
    alias = f"alias.agentcal-pre-push=!exec 2>&1 {shlex.quote(hook.as_posix())}"
    try:
        argv, seconds = (
            ["git", "-c", alias, "agentcal-pre-push", *arguments],
            remote.project.check_timeout_seconds,
        )
        done = await checkout.given(_VARIABLES).run_as_hook("pre-push", argv, updates, seconds)
    except Blocked:
        raise
    except Conflict as unfinished:
        return Text("The hook gave no verdict: {unfinished}", unfinished=unfinished)
    if not done.code:
        return None
    printed = (done.stdout + done.stderr)[-_LONGEST_OUTPUT:].decode(errors="replace")
    return "\n".join(map(plain, printed.split("\n"))).strip() or Text("exit code {code}", code=done.code)
