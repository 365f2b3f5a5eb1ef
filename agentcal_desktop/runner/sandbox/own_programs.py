"""AgentCal's small programs that run inside a sandbox, where the rest of its installation may be hidden."""

import os
import sys
from pathlib import Path

from agentcal_desktop.runner.host import module_argv
from agentcal_desktop.runner.sandbox.policy import Access, Policy

_FOLDER = Path(__file__).resolve().parent
_IS_BUNDLE = getattr(sys, "frozen", False)


def argv(name: str) -> list[str]:
    script = [os.path.realpath(sys.executable), "-I", "-S", str(_FOLDER / f"{name}.py")]
    return module_argv(f"{__package__}.{name}") if _IS_BUNDLE else script


def shown_in(policy: Policy) -> Policy:
    python = Path(sys.executable).resolve()
    needed = [python.parent] if _IS_BUNDLE else [python, Path(sys.base_prefix, "lib").resolve(), _FOLDER]
    return policy.allowing(Access.READ, *(path for path in needed if policy.access_to(path) is Access.HIDDEN))
