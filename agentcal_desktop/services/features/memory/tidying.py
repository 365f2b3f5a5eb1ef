"""Memory tidy-ups. Each covers one project or the long-term memory, and is shown nothing of any other."""

import asyncio
import hashlib
import json
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from pydantic import Field
from sqlmodel import Session, col, select

from agentcal_desktop.domain.accounts import may_be_picked
from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.domain.events import LiveEvent, TaskCompleted, TaskDeleted, TaskEvent, TaskFailed
from agentcal_desktop.domain.memory import MemoryEntry, MemoryKind, Origin
from agentcal_desktop.domain.memory_text import LONGEST_PASSAGE, wording
from agentcal_desktop.domain.records import ENGINE, Task
from agentcal_desktop.domain.states import AgentStatus, Priority, Status, TaskKind, WaitReason
from agentcal_desktop.services.core import Core
from agentcal_desktop.services.features.memory import summaries
from agentcal_desktop.services.features.memory.entries import Entries
from agentcal_desktop.services.features.memory.proposals import Proposals, proposed_by
from agentcal_desktop.services.features.memory.provenance import is_from_outside
from agentcal_desktop.services.support.inputs import MAX_TITLE
from agentcal_desktop.services.tasks.phase_policies import Answer, PhasePolicy, read_only_policy
from agentcal_desktop.services.tasks.prompts import quoted, template
from agentcal_desktop.services.tasks.transitions import stop
from agentcal_desktop.store.tables import SettingRow, TaskRow, utc_now
from agentcal_desktop.store.task_details import MemoryDetails, TidyDetails
from agentcal_desktop.store.transaction import Transaction

_MOST_ENTRIES, _MOST_TASKS, _ARCHIVE_DEPTH = 100, 30, 500
_UNFINISHED = (Status.QUEUED, Status.RUNNING)


class Merge(Answer):
    numbers: list[int]
    text: str


class Lesson(Answer):
    text: str
    general: bool = False


class TidyAnswer(Answer):
    merges: list[Merge] = Field([], max_length=50)
    lessons: list[Lesson] = Field([], max_length=10)


@dataclass(frozen=True)
class _Material:
    project_id: str | None
    entries: list[MemoryEntry]
    summaries: list[MemoryEntry]


class Tidying:
    def __init__(self, core: Core, entries: Entries, proposals: Proposals) -> None:
        self._core, self._store = core, core.store
        self._entries = entries
        self._proposals = proposals
        self._wake = asyncio.Event()
        self._idle_since = utc_now()
        self._current: str | None = None
        self._last_failed = False  # set after a failed tidy-up, so that retries do not keep spending tokens

    def start(self) -> None:
        unfinished = select(TaskRow.id).where(
            col(TaskRow.status).in_(_UNFINISHED), TaskRow.kind == TaskKind.TIDY
        )
        with self._store.read() as session:
            self._current = session.exec(unfinished).first()
        self._store.subscribe(self._hear)
        self._core.background.repeat("Tidying memory", self._step, self._wake)

    def _hear(self, events: list[LiveEvent]) -> None:
        for event in events:
            if event.actor != ENGINE.name:  # somebody is active, perhaps on these very entries
                self._idle_since = event.timestamp
            if not isinstance(payload := event.payload, TaskEvent):
                continue
            task = payload.task
            if task.kind is TaskKind.TIDY:
                if task.status in _UNFINISHED and not isinstance(payload, TaskDeleted):
                    self._current = task.id
                elif task.id == self._current:
                    self._current, self._idle_since = None, event.timestamp
                    self._last_failed = task.status is not Status.COMPLETED
            elif _is_work(task) or isinstance(payload, TaskCompleted | TaskFailed):
                self._idle_since, self._last_failed = event.timestamp, False
        if self._current or self._core.settings.config.memory_tidy_after_idle_min:
            self._wake.set()

    async def _step(self) -> datetime | None:
        config = self._core.settings.config
        if self._current:
            self._stop_for_real_work(self._current)
        if self._current or self._last_failed or config.paused or not config.memory_tidy_after_idle_min:
            return None
        if (due := self._idle_since + timedelta(minutes=config.memory_tidy_after_idle_min)) > utc_now():
            return due
        material = None if self._has_real_work() else await asyncio.to_thread(self._untidy)
        if material and not self._wake.is_set():  # otherwise something happened meanwhile: look again
            self._begin(material)
        return None

    def _has_real_work(self) -> bool:
        return any(task.kind is not TaskKind.TIDY and _is_work(task) for task in self._core.tasks.active())

    def _stop_for_real_work(self, task_id: str) -> None:
        if self._has_real_work() or not self._core.settings.config.memory_tidy_after_idle_min:
            with self._store.write() as transaction:
                if not (task := transaction.task(task_id)).kill_requested:
                    stop(transaction, task)

    def _untidy(self) -> _Material | None:
        archived = (
            select(TaskRow).where(TaskRow.status == Status.ARCHIVED).order_by(col(TaskRow.created_at).desc())
        )
        with self._store.read() as session:
            unread = [
                task
                for task in session.exec(archived.limit(_ARCHIVE_DEPTH)).all()
                if task.log_path and not MemoryDetails.of(task).tidied and not is_from_outside(session, task)
            ]
            for project_id in (*(project.id for project in self._core.projects.all()), None):
                own = (task for task in unread if task.project_id == project_id)
                told = [one for task in own for one in summaries.latest(session, task.id, 1) if one.enabled]
                entries, seen = (
                    self._mergeable(session, project_id),
                    session.get(SettingRow, _key(project_id)),
                )
                if told or (len(entries) > 1 and not (seen and seen.value == _fingerprint(entries))):
                    return _Material(project_id, entries, told[:_MOST_TASKS])
        return None

    def _mergeable(self, session: Session, project_id: str | None) -> list[MemoryEntry]:
        entries = self._entries.files.entries(project_id) if project_id else self._entries.long_term(session)
        return [one for one in entries if one.enabled and len(one.text) <= LONGEST_PASSAGE][:_MOST_ENTRIES]

    def _begin(self, material: _Material) -> None:
        agents = self._core.agents.all()
        ready = [
            one for one in agents if one.status is not AgentStatus.OFFLINE and may_be_picked(one, agents)
        ]
        if not ready:
            return
        agent = min(ready, key=lambda one: (one.limited_until is not None, one.type == "command"))
        scope = self._core.projects.get(material.project_id).name if material.project_id else None
        shown: dict[str, list[dict[str, Any]]] = {
            "entries": [
                {"number": number, "kind": one.kind, "role": one.role, "text": one.text}
                for number, one in enumerate(material.entries, 1)
            ],
            "archived_tasks": [{"title": one.task_title, "summary": one.text} for one in material.summaries],
        }
        task = TaskRow(
            kind=TaskKind.TIDY,
            title=(f"Tidy the memory of {scope}" if scope else "Tidy the long-term memory")[:MAX_TITLE],
            project_id=material.project_id,
            scratch=material.project_id is None,
            agent_id=agent.id,
            agent_type=agent.type,
            priority=Priority.LOW,
            estimated_duration_min=5,
            max_retries=1,
            skills=[],
            trusted=True,
            details=TidyDetails(
                shown=shown,
                entry_ids=[one.id for one in material.entries],
                task_ids=[one.task_id for one in material.summaries],
            ).as_column(),
        )
        with self._store.write() as transaction:
            transaction.add_task(task)

    def policy(self, _session: Session, task: TaskRow) -> PhasePolicy:
        shown = quoted(json.dumps(TidyDetails.of(task).shown, ensure_ascii=False), "AgentCal's memory")
        return replace(
            read_only_policy(TidyAnswer, self._accept), briefing=f"{template('memory_tidy')}\n\n{shown}"
        )

    def _accept(self, transaction: Transaction, task: TaskRow, answer: TidyAnswer) -> None:
        details = TidyDetails.of(task)
        session, shown, ids = transaction.session, details.shown["entries"], details.entry_ids
        _check(answer, shown)
        present = {entry.id: entry for entry in self._mergeable(session, task.project_id)}
        merged = 0
        for merge in answer.merges:
            olds = [
                old
                for number in set(merge.numbers)
                if (old := present.pop(ids[number - 1], None)) and old.text == shown[number - 1]["text"]
            ]
            if len(olds) == len(set(merge.numbers)):  # otherwise the person changed an entry meanwhile
                self._merge(transaction, task, olds, merge.text)
                merged += 1
        for lesson in answer.lessons:
            if task.project_id and not lesson.general:
                self._proposals.keep(
                    transaction, proposed_by(task, MemoryKind.PROJECT, lesson.text), Origin.TIDY
                )
            else:  # the lesson would reach other projects, which only the person may allow
                self._proposals.ask(transaction, proposed_by(task, MemoryKind.LESSON, lesson.text))
        for read in session.exec(select(TaskRow).where(col(TaskRow.id).in_(details.task_ids))).all():
            MemoryDetails.of(read).tidied = True
        tidy_now = _fingerprint(self._mergeable(session, task.project_id))
        session.merge(SettingRow(key=_key(task.project_id), value=tidy_now))
        task.result = f"Merges: {merged}. Lessons: {len(answer.lessons)}."

    def _merge(self, transaction: Transaction, task: TaskRow, olds: list[MemoryEntry], text: str) -> None:
        """Replaces entries with a merged one. The old ones are only disabled, so this can be undone."""
        kind, role = olds[0].kind, olds[0].role
        present = self._mergeable(transaction.session, task.project_id)  # after a crash, has the new entry
        if not any((one.kind, one.role, wording(one.text)) == (kind, role, wording(text)) for one in present):
            self._entries.add(
                transaction, kind, text, Origin.TIDY, project_id=task.project_id, role=role, task_id=task.id
            )
        kept = next((old for old in olds if wording(old.text) == wording(text)), None)
        for old in olds:
            if old is not kept:
                self._entries.change(transaction, old, replace(old, enabled=False))


def _check(answer: TidyAnswer, shown: list[dict[str, str]]) -> None:
    for text in (*(merge.text for merge in answer.merges), *(lesson.text for lesson in answer.lessons)):
        if not 0 < len(text.strip()) <= LONGEST_PASSAGE:
            raise Invalid(
                "Each text must have from 1 to {longest_passage} characters.", longest_passage=LONGEST_PASSAGE
            )
    for merge in answer.merges:
        if len(set(merge.numbers)) < 2 or not all(1 <= number <= len(shown) for number in merge.numbers):
            raise Invalid("A merge needs the numbers of two or more of the entries that you were shown.")
        if len({(shown[number - 1]["kind"], shown[number - 1]["role"]) for number in merge.numbers}) > 1:
            raise Invalid("Only entries of one kind and one role can be merged.")


def _is_work(task: Task) -> bool:
    """Whether the task has a slot, or waits only for one."""
    if task.status is Status.RUNNING:
        return task.slot is not None and not task.needs_you
    wants_to_start = task.waiting is None or task.waiting.reason in (WaitReason.SLOTS, WaitReason.MEMORY)
    return task.status is Status.QUEUED and wants_to_start


def _key(project_id: str | None) -> str:
    return f"memory_tidied:{project_id or ''}"


def _fingerprint(entries: list[MemoryEntry]) -> str:
    return hashlib.sha256(json.dumps(sorted(entry.text for entry in entries)).encode()).hexdigest()
