"""Contests whose competitors each run their own shell commands."""

import json
import sys

from agentcal_desktop.services.support.inputs import AgentInput, TaskInput
from tests.support.waiting import until

_SHELL = 'TOLD=$(cat); case "$TOLD" in *Again*) eval "$THEN";; *) eval "$FIRST";; esac'
_JUDGE = "import sys; open(sys.argv[1], 'a').write(sys.stdin.read()); print(sys.argv[2])"


def rival(engine, first, then=":", name="Rival", **fields):
    """Runs `first`, or `then` once it is told something with the word "Again"."""
    usual = {"type": "command", "command": ["sh", "-ec", _SHELL], "env": {"FIRST": first, "THEN": then}}
    return engine.agents.create(AgentInput.parse(usual | {"name": name} | fields))


def judge(engine, heard, answer):
    """Appends its prompts to the file `heard`. `answer` is its text, or the attempts' numbers in order."""
    if not isinstance(answer, str):
        answer = json.dumps({"ranking": [{"attempt": one, "reason": f"Reason {one}."} for one in answer]})
    command = [sys.executable, "-S", "-c", _JUDGE, str(heard), answer]
    return engine.agents.create(AgentInput.parse({"name": "Judge", "type": "command", "command": command}))


def add_contest(engine, *rivals, title="Greet", **fields):
    """Each rival is an agent, or the command of a new one."""
    ids = [(rival(engine, one) if isinstance(one, str) else one).id for one in rivals]
    return engine.tasks.create(
        TaskInput.parse({"title": title, "competitors": ids, "max_retries": 0} | fields)
    )


async def awaits(engine, contest):
    """Gives the attempts once the contest awaits its pick."""

    def is_ready():
        now = engine.tasks.get(contest.id)
        assert now.status != "failed", now.error
        return "pick" in now.actions

    await until(is_ready)
    return await attempts_of(engine, contest)


async def attempts_of(engine, contest):
    return [attempt.task for attempt in (await engine.contests.get(contest.id)).attempts]
