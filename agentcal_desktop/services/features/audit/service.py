"""Searches the event log and the run logs as one history, the newest first. Read-only, and thread-safe."""

import asyncio
import heapq
import json
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import closing, suppress
from dataclasses import replace

from pydantic_core import to_json

from agentcal_desktop.domain.audit import AuditEntry, AuditPage, AuditQuery
from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.runner.text import Masker
from agentcal_desktop.services.core import Feature
from agentcal_desktop.services.features.audit.commands import ANY_RUN, CommandStep, Place, command_steps
from agentcal_desktop.services.features.audit.events import EventStep, event_steps
from agentcal_desktop.store import event_log

SECONDS_A_PAGE = 0.5
_EXPORTED_AT_ONCE = 5000


class Audit(Feature):
    def search(self, query: AuditQuery, cursor: str | None = None, limit: int = 200) -> AuditPage:
        event_id, place = _read_cursor(cursor) if cursor else self._beginning()
        mask, words = Masker(self.core.secrets.values()), query.q.casefold().split()
        deadline, entries = time.monotonic() + SECONDS_A_PAGE, list[AuditEntry]()
        start = event_id, place.at
        with (
            self.core.store.connect() as connection,
            closing(event_steps(connection, query, event_id)) as events,
            closing(command_steps(connection, self.core.logs, query, place)) as commands,
        ):
            steps: Iterator[EventStep | CommandStep] = heapq.merge(
                events, commands, key=lambda step: -step.at
            )
            for step in steps:
                if query.since and step.at < query.since.timestamp():
                    break
                if isinstance(step, EventStep):
                    event_id = step.id
                else:
                    place = step.place
                if step.entry and _has_words(entry := _masked(step.entry, mask), words):
                    entries.append(entry)
                if len(entries) >= limit or (time.monotonic() > deadline and (event_id, place.at) != start):
                    return AuditPage(entries=entries, next=json.dumps([event_id, *place]).encode().hex())
        return AuditPage(entries=entries, next=None)

    async def stream(self, query: AuditQuery) -> AsyncIterator[bytes]:
        """Yields JSON Lines a page at a time, so that neither memory nor a read grows with the history."""

        def read(cursor: str | None) -> tuple[bytes, str | None]:
            page = self.search(query, cursor, _EXPORTED_AT_ONCE)
            return b"".join(to_json(entry) + b"\n" for entry in page.entries), page.next

        cursor: str | None = ""
        while cursor is not None:
            chunk, cursor = await asyncio.to_thread(read, cursor)
            if chunk:
                yield chunk

    def _beginning(self) -> tuple[int, Place]:
        with self.core.store.read() as session:
            return event_log.last_id(session) + 1, Place(time.time(), ANY_RUN, 0)


def _read_cursor(cursor: str) -> tuple[int, Place]:
    with suppress(ValueError, RecursionError):
        match json.loads(bytes.fromhex(cursor)):
            case [int(event_id), float(at), str(run_id), int(number)] if (
                0 < event_id < 1 << 40 and 0 < at < 1e11
            ):
                return event_id, Place(at, run_id, number)
    raise Invalid('cursor: give the "next" of an earlier page.')


def _masked(entry: AuditEntry, mask: Masker) -> AuditEntry:
    title, detail = entry.task_title and mask(entry.task_title), mask(entry.detail)
    is_clean = (title, detail) == (entry.task_title, entry.detail)
    return entry if is_clean else replace(entry, task_title=title, detail=detail)


def _has_words(entry: AuditEntry, words: list[str]) -> bool:
    """Whether the entry has all the words. Pass a masked entry, so that a search cannot reveal a secret."""
    text = f"{entry.actor}\n{entry.task_title or ''}\n{entry.detail}".casefold() if words else ""
    return all(word in text for word in words)
