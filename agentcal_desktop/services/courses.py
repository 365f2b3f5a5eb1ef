"""How each kind of task goes through the phases. A feature adds a kind here, rather than an engine of its own."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError
from sqlmodel import Session

from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.services.inputs import explain
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.tables import TaskRow
from agentcal_desktop.store.transaction import Transaction

_MOST_OPENINGS = 2000


def _strict(schema: dict[str, Any]) -> None:
    """Models are held to a schema only if it requires every field and allows no other."""
    schema.update(required=list(schema["properties"]), additionalProperties=False)
    for field in schema["properties"].values():
        field.pop("default", None)


class Answer(BaseModel):
    """Data that an agent gives as its final message."""

    model_config = ConfigDict(defer_build=True, json_schema_extra=_strict)

    @classmethod
    def read(cls, message: str) -> Self:
        """Takes the JSON object that ends the message. One that is merely quoted earlier does not count."""
        text, decoder = message.strip().removesuffix("```").rstrip(), json.JSONDecoder()
        for opening in list(re.finditer(r'\{\s*"', text))[-_MOST_OPENINGS:]:
            with suppress(json.JSONDecodeError, RecursionError):
                value, end = decoder.raw_decode(text, opening.start())
                if end == len(text):
                    try:
                        return cls.model_validate_json(json.dumps(value).replace("\\u0000", ""))
                    except ValidationError as error:
                        raise Invalid(explain(error)) from None
        raise Invalid("The final message does not end with a JSON object.")


@dataclass(frozen=True)
class Reviewer:
    agent_id: str
    role: str = ""
    briefing: str = ""


@dataclass(frozen=True, kw_only=True)
class Course:
    has_agent: bool = True  # without one, an agent runs only for work that is sent back
    briefing: str = ""  # goes into the prompt, after the task
    model: str | None = None
    effort: str | None = None
    read_only: bool = False
    may_ask: bool = True
    allowed_tools: list[str] | None = None
    resolves_conflicts: bool = False  # between its dependencies, which otherwise fail it
    base: str | None = None  # the commit that its changes are measured from, if not the one it starts from
    answer: type[Answer] | None = None
    # Stores the answer. It may raise `Invalid` before it changes anything, which goes back to the agent.
    accept: Callable[[Transaction, TaskRow, Any], None] | None = None
    artifacts: Sequence[str] = ()
    checks: bool = True
    reviewers: Sequence[Reviewer] | None = None  # None: the project's
    human_gate: bool = False
    delivers: bool = True  # as the project says; otherwise it just completes
    finish: Callable[[Transaction, TaskRow], None] | None = None  # in the transaction that completes it


def chore(answer: type[Answer], accept: Callable[[Transaction, TaskRow, Any], None]) -> Course:
    """For one of `CHORES`."""
    return Course(
        read_only=True,
        may_ask=False,
        answer=answer,
        accept=accept,
        checks=False,
        reviewers=(),
        delivers=False,
    )


class Courses:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.by_kind: dict[str, Callable[[Session, TaskRow], Course]] = {}

    def of(self, task: TaskRow) -> Course:
        if task.kind not in self.by_kind:
            return Course()
        with self._store.read() as session:
            return self.by_kind[task.kind](session, task)
