import sys

from agentcal_desktop.domain.queries import TaskQuery
from tests.support.agents import scripted_agent

# Makes a task of each line with "TODO", each after the one before. It keeps the prompt that it got.
_SPLITTER = """
import json, pathlib, sys
prompt = sys.stdin.buffer.read()
pathlib.Path(sys.argv[1]).write_bytes(prompt)
notes = prompt.decode().partition("Do not repeat")[0]
lines = [line for line in notes.split("\\n") if "TODO" in line]
tasks = [
    {"key": str(n), "title": line.partition("TODO")[2].strip(), "quote": line[line.index("TODO"):],
     "priority": "High", "estimate_min": 20, "depends_on": [str(n - 1)] if n else []}
    for n, line in enumerate(lines)
]
if "IMAGINE" in notes and "is not in the notes" not in prompt.decode():
    tasks.append({"key": "x", "title": "Imagined", "quote": "Nobody said this"})
print(json.dumps({"tasks": tasks}))
"""


def splitter(engine, prompt_file, **fields):
    return scripted_agent(engine, command=[sys.executable, "-S", "-c", _SPLITTER, str(prompt_file)], **fields)


def tasks_of(engine, kind="task"):
    """By title."""
    return {task.title: task for task in engine.tasks.matching(TaskQuery()) if task.kind == kind}


def proposals(engine):
    """By title."""
    return {item.text: item for item in engine.inbox.open_items() if item.kind == "proposal"}
