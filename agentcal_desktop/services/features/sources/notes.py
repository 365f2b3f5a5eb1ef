"""Meeting notes. A read-only run splits them into tasks, each of which must quote its line."""

import hashlib
import re
import unicodedata
from typing import Annotated

from pydantic import Field
from sqlmodel import Session, col, select

from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.domain.sources import Found, Rule
from agentcal_desktop.domain.states import ACTIVE, Priority, TaskKind
from agentcal_desktop.domain.task_graph import PlannedTask, in_order
from agentcal_desktop.domain.text import Text
from agentcal_desktop.services.core import Core
from agentcal_desktop.services.features.sources.triage import Intake
from agentcal_desktop.services.support.inputs import ANY_CASE
from agentcal_desktop.services.tasks.extensions import AgentHooks, Extensions, KindHandler
from agentcal_desktop.services.tasks.phase_policies import Answer, read_only_policy
from agentcal_desktop.services.tasks.prompts import quoted, template
from agentcal_desktop.store.source_tables import SeenRow, SourceRow
from agentcal_desktop.store.tables import RunRow, TaskRow
from agentcal_desktop.store.task_details import NotesDetails
from agentcal_desktop.store.transaction import Transaction

_MOST_TASKS = 50
_ORIGIN = Text("meeting notes")
_BULLET = re.compile(r"^([-*+•]|\d+[.)])\s+(\[[ x]\]\s*)?")


class NoteTask(Answer):
    key: str
    title: str
    description: str = ""
    quote: str
    priority: Annotated[Priority, ANY_CASE] = Priority.MEDIUM
    estimate_min: Annotated[int, Field(ge=1, le=30 * 24 * 60)] | None = None
    depends_on: list[str] = []  # noqa: RUF012  (pydantic copies it)


class NotesAnswer(Answer):
    tasks: list[NoteTask] = Field(max_length=_MOST_TASKS)


class Notes:
    """One version of a document. Versions that share a name do not repeat each other's tasks."""

    def __init__(self, project_id: str, name: str | None, text: str) -> None:
        self.project_id, self.name, self.text = project_id, name, text
        self.key = _key("text", text)
        self.place = f"notes:{name or self.key}"

    def seen(self, session: Session) -> SeenRow | None:
        return session.get(SeenRow, (self.project_id, self.place, self.key))

    def readers(self, session: Session) -> list[TaskRow]:
        """Gives the tasks that were given any version of this document."""
        return [
            task for task in _tasks_of(session, self.project_id, self.place) if task.kind == TaskKind.NOTES
        ]

    def is_being_read(self, session: Session) -> bool:
        return any(task.status in ACTIVE for task in self.readers(session))

    def add_reader(self, transaction: Transaction, agent_type: str | None = None) -> TaskRow:
        """Adds the task that splits the notes. It is untrusted, so no agent with full access is picked for it."""
        task = TaskRow(
            kind=TaskKind.NOTES,
            title=f"Split notes into tasks: {self.name}" if self.name else "Split notes into tasks",
            description=template("notes").format(notes=quoted(self.text, _ORIGIN)),
            project_id=self.project_id,
            agent_type=agent_type,
            estimated_duration_min=5,
            max_retries=2,
            skills=[],
            details=NotesDetails(
                text=self.text, name=self.name, place=self.place, project_id=self.project_id
            ).as_column(),
        )
        transaction.add_task(task)
        transaction.session.flush()
        transaction.session.merge(
            SeenRow(project_id=self.project_id, place=self.place, key=self.key, task_id=task.id)
        )
        return task


class Splitting:
    def __init__(self, core: Core) -> None:
        self._core = core

    def extensions(self) -> Extensions:
        splitting = read_only_policy(NotesAnswer, self._accept)
        return Extensions(
            kinds={TaskKind.NOTES: KindHandler(policy=lambda _session, _task: splitting)},
            agent_hooks=[AgentHooks(briefing=self._briefing)],
        )

    async def _briefing(self, reader: TaskRow, _run: RunRow) -> str:
        if reader.kind != TaskKind.NOTES:
            return ""
        notes = NotesDetails.of(reader)
        with self._core.store.read() as session:
            earlier = _tasks_of(session, notes.project_id, notes.place)
        titles = "\n".join(f"- {task.title}" for task in earlier if task.kind != TaskKind.NOTES)
        return titles and template("notes_earlier").format(tasks=quoted(titles, "the earlier tasks"))

    def _accept(self, transaction: Transaction, reader: TaskRow, answer: NotesAnswer) -> None:
        notes = NotesDetails.of(reader)
        session, by_key = transaction.session, {task.key: task for task in answer.tasks}
        graph = [PlannedTask(key=t.key, title=t.title, depends_on=t.depends_on) for t in answer.tasks]
        ordered = [by_key[one.key] for one in in_order(graph, _MOST_TASKS)] if graph else []
        lines = [(line.strip(), _plain(line)) for line in notes.text.split("\n") if line.strip()]
        quotes = {task.key: _quoted_lines(task, lines) for task in ordered}

        project_id, place = notes.project_id, notes.place
        here = select(SeenRow).where(SeenRow.project_id == project_id, SeenRow.place == place)
        before = {row.key: row.task_id for row in session.exec(here)}
        source = session.get(SourceRow, notes.source_id)
        rule, agent_type = (source.rule, source.agent_type) if source else (Rule.ASK, None)
        intake = Intake(self._core, transaction, reader.project_id, rule, agent_type)
        made: dict[str, str] = {}
        for one in ordered:
            # The line may have grown since, or the agent may quote another part of it this time.
            keys = [_key("line", _plain(quotes[one.key])), _key("line", _plain(one.quote))]
            if any(key in before for key in keys):
                continue
            where = f"From {notes.name or 'the notes'}:"
            found = Found(
                title=one.title,
                text=f"{one.description}\n\n{where}\n{quotes[one.key]}".strip(),
                quote=quotes[one.key],
                origin=_ORIGIN,
                priority=one.priority,
                estimate_min=one.estimate_min,
            )
            parents = [made.get(key) or _still_to_do(session, before, quotes[key]) for key in one.depends_on]
            made[one.key] = intake.add(found, depends_on=list(dict.fromkeys(filter(None, parents)))).id
            session.flush()
            for key in keys:
                session.merge(SeenRow(project_id=project_id, place=place, key=key, task_id=made[one.key]))
        repeats = len(ordered) - len(made)
        reader.result = "\n".join(
            [
                f"New tasks: {len(made)}." + (f" Proposed before: {repeats}." if repeats else ""),
                *(f"- {by_key[key].title}" for key in made),
            ]
        )


def _tasks_of(session: Session, project_id: str, place: str) -> list[TaskRow]:
    seen = select(SeenRow.task_id).where(SeenRow.project_id == project_id, SeenRow.place == place)
    return list(session.exec(select(TaskRow).where(col(TaskRow.id).in_(seen))))


def _still_to_do(session: Session, before: dict[str, str | None], line: str) -> str | None:
    task = session.get(TaskRow, before.get(_key("line", _plain(line))) or "")
    return task.id if task and task.status in ACTIVE else None


def _quoted_lines(task: NoteTask, lines: list[tuple[str, str]]) -> str:
    """Gives the whole lines of the notes that a quote lies in. `lines` pairs each line with its plain form."""
    wanted = _plain(task.quote)
    if wanted and (whole := next((line for line, plain in lines if plain == wanted), None)):
        return whole
    start = "".join(plain for _, plain in lines).find(wanted) if wanted else -1
    if start < 0:
        raise Invalid('The quote of "{key}" is not in the notes. Copy its line exactly.', key=task.key)
    touched, position = [], 0
    for line, plain in lines:
        if position < start + len(wanted) and position + len(plain) > start:
            touched.append(line)
        position += len(plain)
    return "\n".join(touched)


def _plain(text: str) -> str:
    """Keeps only letters and digits, so that a ticked box, renumbering or other quotes do not make a line new."""
    lines = unicodedata.normalize("NFKC", text).casefold().split("\n")
    return re.sub(r"[\W_]", "", "".join(_BULLET.sub("", line.strip()) for line in lines))


def _key(kind: str, text: str) -> str:
    return f"{kind}:{hashlib.sha256(text.encode()).hexdigest()[:32]}"
