"""An ACP agent that asks for approvals and ends with questions, as its task's title says."""

import json
import sys
from pathlib import Path

from agentcal_desktop.services.support.inputs import AgentInput, TaskInput

_AGENT = [sys.executable, "-S", str(Path(__file__).parents[1] / "runner" / "acp_agent.py")]


def asking_agent(engine, **fields):
    return engine.agents.create(
        AgentInput.parse({"name": "Asker", "type": "acp", "command": _AGENT} | fields)
    )


def approval(command="deploy"):
    return {"tool": {"kind": "execute", "title": command, "rawInput": {"command": command}}}


def add_steps(engine, *steps, **fields):
    """The steps are those of `acp_agent.py`."""
    return engine.tasks.create(TaskInput.parse({"title": json.dumps(steps)} | fields))
