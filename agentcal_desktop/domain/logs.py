"""The kinds of line in a task's log, and where its tool output lies."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    """Kinds of log line. Any line may carry a `level`; without one it is `info`."""

    MESSAGE = "message"  # the agent speaks
    TOOL = "tool"  # a tool call begins; has `tool`, `call` (its id) and perhaps the `paths` that it works on
    OUTPUT = "output"  # a line printed by a tool call or a command; a warning says that its `call` failed
    PLAN = "plan"  # the agent's whole plan as it now stands, as `plan_text` writes it
    NOTE = "note"  # AgentCal speaks
    # The agent waits for the person; has `id`. An approval has `key`, which similar requests share, and
    # perhaps `needs`, which the project could allow. A question has `options`, which may be empty.
    REQUEST = "request"
    ANSWER = "answer"  # a request was answered or withdrawn; has the request's `id`
    RECEIPT = "receipt"  # a message reached the agent; has the message's `id` and `text`
    PROPOSAL = "proposal"  # the agent suggests something; has `id`, `what` (task or memory) and `fields`


class Tool(StrEnum):
    READ = "read"
    EDIT = "edit"
    RUN = "run"
    SEARCH = "search"
    OTHER = "other"


class Progress(StrEnum):
    """The words are those of Claude Code and ACP."""

    PENDING = "pending"
    IN_PROGRESS = "in_progress"
    COMPLETED = "completed"


@dataclass(frozen=True, slots=True)
class Step:
    text: str
    progress: Progress


_MARKS = {Progress.PENDING: "[ ] ", Progress.IN_PROGRESS: "[>] ", Progress.COMPLETED: "[x] "}


def plan_text(steps: Iterable[Step]) -> str:
    return "\n".join(_MARKS[step.progress] + " ".join(step.text.split()) for step in steps)


def plan_steps(text: str) -> list[Step]:
    return [
        Step(line.removeprefix(mark), progress)
        for line in text.split("\n")
        for progress, mark in _MARKS.items()
        if line.startswith(mark)
    ]


class Fold(NamedTuple):
    """A tool call and the lines of output that follow it."""

    seq: int
    size: int


@dataclass(frozen=True)
class Place:
    """How far a log has been outlined."""

    file: int = 0
    offset: int = 0
    lines: int = 0
    open_call: int | None = None  # the seq of the call that further output would belong to
