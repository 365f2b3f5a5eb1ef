"""Wraps one command in this system's sandbox."""

import shlex
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from agentcal_desktop.domain.sandbox import Need
from agentcal_desktop.runner.host import listening_ports
from agentcal_desktop.runner.sandbox import bubblewrap, diagnosis, seatbelt
from agentcal_desktop.runner.sandbox.gateway import Ask, Gateway
from agentcal_desktop.runner.sandbox.policy import Access, Policy


class Confinement(ExitStack):
    """Wraps a command. Start `argv` with `environment`, and close this object when the command has ended.

    With no policy, the command is not confined.
    """

    def __init__(
        self,
        policy: Policy | None,
        argv: Sequence[str],
        cwd: str | Path,
        environment: Mapping[str, str],
        ask: Ask | None = None,
    ) -> None:
        super().__init__()
        self.argv, self.environment = list(argv), dict(environment)
        self.gateway: Gateway | None = None
        self._policy, self._outside = policy, environment
        if policy is None:
            return
        self.environment = policy.environment(environment)
        if policy.has_network:
            self.gateway = Gateway(policy, environment, ask)
            self.callback(self.gateway.close)
            self.environment |= self.gateway.variables
        if sys.platform == "darwin":
            temporary = self._with_seatbelt(policy)
        else:
            temporary = self._with_bubblewrap(policy, cwd)
        self.environment |= {"TMPDIR": temporary, "TMPPREFIX": f"{temporary}/zsh"}

    @property
    def has_failed(self) -> bool:
        """Whether the sandbox itself failed to start. Valid after the command has ended."""
        return bool(self.gateway and not self.gateway.was_entered)

    @property
    def contacted(self) -> list[str]:
        return self.gateway.contacted if self.gateway else []

    def needs(self, output: str, declined: bool = False) -> list[Need]:
        """Gives what the command was refused and the person could allow or, with `declined`, has declined."""
        if (policy := self._policy) is None:
            return []
        found = [
            *(self.gateway.blocked if self.gateway else ()),
            *diagnosis.needs_in(output, policy, self._outside),
        ]
        return [need for need in found if (need in policy.declined) == declined]

    def _with_bubblewrap(self, policy: Policy, cwd: str | Path) -> str:
        if self.gateway:
            policy = self.gateway.open_to(policy)
            self.argv = [
                "/bin/sh",
                "-c",
                f'{shlex.join(self.gateway.entry_argv)} && exec "$@"',
                "sh",
                *self.argv,
            ]
        program = find_bubblewrap(self._outside) or "bwrap"
        self.argv = [
            program,
            *bubblewrap.options(policy),
            "--chdir",
            str(Path(cwd).resolve()),
            "--",
            *self.argv,
        ]
        return bubblewrap.TEMPORARY[0]

    def _with_seatbelt(self, policy: Policy) -> str:
        temporary = self.enter_context(tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True))
        others = listening_ports() - {self.gateway and self.gateway.proxy_port}
        profile = seatbelt.profile(policy.allowing(Access.WRITE, temporary), others)
        self.argv = [seatbelt.PROGRAM, "-p", profile, *self.argv]
        return temporary


def find_bubblewrap(environment: Mapping[str, str]) -> str | None:
    """Finds bwrap on the PATH, skipping relative folders, which would lead into a worktree."""
    folders = [folder for folder in environment.get("PATH", "").split(":") if folder.startswith("/")]
    return shutil.which("bwrap", path=":".join(folders))
