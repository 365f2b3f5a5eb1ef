"""The kinds of line in a task's log, and where its tool output lies."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    """Kinds of log line. Any line may carry a `level`; without one it is `info`."""

    MESSAGE = "message"  # the agent speaks
    TOOL = "tool"  # a tool call begins; has `tool`
    OUTPUT = "output"  # a line printed by a tool call or a command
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
