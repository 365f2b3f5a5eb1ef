"""One driver for each agent protocol. Only the driver in use is imported."""

from importlib import import_module
from typing import cast

from agentcal_desktop.runner.run import Driver, Run

_ACP = ("acp", "AcpDriver")
_DRIVERS = {
    "command": ("command", "CommandDriver"),
    "serve": ("serve", "ServeDriver"),  # no agent: an app that the person tries
    "codex": ("codex", "CodexDriver"),
    "claude": ("claude", "ClaudeDriver"),
    "gemini": _ACP,
    "opencode": _ACP,
    "acp": _ACP,
}


def driver_for(run: Run) -> Driver:
    module, name = _DRIVERS[run.spec.driver]
    return cast(Driver, getattr(import_module(f"{__name__}.{module}"), name)(run))
