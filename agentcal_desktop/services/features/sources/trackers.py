"""Scans a service that lists work: proposes what is new, and withdraws what has been closed."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from datetime import datetime
from typing import Protocol, TypeVar

from sqlmodel import col, select

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.records import Caller
from agentcal_desktop.domain.sources import Found, Scan
from agentcal_desktop.domain.states import Status
from agentcal_desktop.services.core import Core
from agentcal_desktop.services.features.sources.triage import Intake, Triage
from agentcal_desktop.store.source_tables import SeenRow, SourceRow
from agentcal_desktop.store.tables import TaskRow, utc_now

T = TypeVar("T")

MOST_NEW = 500
_AT_ONCE = 5  # tasks per transaction; the event loop runs in between
_SHORT_WAIT, _MOST_WAITS = 10, 3  # seconds, and how often in a row


class RateLimited(Conflict):
    def __init__(self, until: datetime) -> None:
        super().__init__(
            "The rate limit is reached (429). Nothing is asked before {until}.",
            until=f"{until.astimezone():%H:%M}",
        )
        self.until = until


async def retry_on_rate_limit(request: Callable[[], Awaitable[T]]) -> T:
    """Waits out a short rate limit. A long one ends the scan."""
    for _ in range(_MOST_WAITS):
        try:
            return await request()
        except RateLimited as limit:
            if (seconds := (limit.until - utc_now()).total_seconds()) > _SHORT_WAIT:
                raise
            await asyncio.sleep(seconds + 0.05)
    return await request()


def web_address(given: str, otherwise: str) -> str:
    """Gives `given` only if it is an HTTP(S) URL: a click opens it, so it must not be a file or a script."""
    return given if re.fullmatch(r"https?://[!-~]{1,2000}", given) else otherwise


class Tracker(Protocol):
    """A service that lists work. Each method raises a `Refusal` that says what went wrong."""

    place: str
    wording: str  # the prompt's template

    def pages(self) -> AsyncIterator[list[Found]]:
        """Yields the open work, a page at a time."""

    async def in_full(self, found: Found) -> Found:
        """Adds the details that the list leaves out."""

    async def is_closed(self, key: str) -> bool: ...


class TrackerScan:
    def __init__(self, core: Core, source: SourceRow, tracker: Tracker, scan: Scan) -> None:
        self._core, self._source, self._tracker, self._scan = core, source, tracker, scan
        self._caller = Caller(source.kind, trusted=False)
        self._seen_here = select(SeenRow).where(
            SeenRow.project_id == source.project_id, SeenRow.place == tracker.place
        )

    async def run(self) -> None:
        listed: set[str] = set()
        async for page in self._tracker.pages():
            listed |= {found.key for found in page}
            self._scan.scanned = len(listed)
            new = self._new_among(page)
            for first in range(0, len(new), _AT_ONCE):
                if self._scan.created >= MOST_NEW:
                    raise Conflict(
                        "A scan stops after {most_new} new tasks. The next one goes on from there.",
                        most_new=MOST_NEW,
                    )
                await self._propose_in_full(new[first : first + _AT_ONCE])
        # Pages shift while they are read, so absence proves nothing: ask about each missing item.
        closed = [key for key in self._waiting() if key not in listed and await self._tracker.is_closed(key)]
        for key in closed:
            self._withdraw(key)
            await asyncio.sleep(0)

    def _new_among(self, page: list[Found]) -> list[Found]:
        with self._core.store.read() as session:
            seen = session.exec(self._seen_here.where(col(SeenRow.key).in_([found.key for found in page])))
            settled = {row.key for row in seen if not row.withdrawn}
        return [found for found in page if found.key not in settled]

    async def _propose_in_full(self, some: list[Found]) -> None:
        whole = []
        try:
            for found in some:
                whole.append(await self._tracker.in_full(found))
        finally:  # under a tight rate limit, each scan must still get further than the last
            self._propose(whole)
        await asyncio.sleep(0)

    def _propose(self, some: list[Found]) -> None:
        project_id, place, created = self._source.project_id, self._tracker.place, 0
        with self._core.store.write(self._caller) as transaction:
            session = transaction.session
            if (source := session.get(SourceRow, self._source.id)) is None:
                raise Conflict("The source was deleted.")
            intake = Intake(self._core, transaction, project_id, source.rule, source.agent_type)
            for found in some:
                seen = session.get(SeenRow, (project_id, place, found.key))
                if seen is None:
                    task = intake.add(found, self._tracker.wording)
                    session.flush()
                    session.add(SeenRow(project_id=project_id, place=place, key=found.key, task_id=task.id))
                    created += 1
                elif seen.withdrawn:  # the item was reopened
                    seen.withdrawn = False
                    if (
                        seen.task_id
                        and (task := transaction.task(seen.task_id)).archived_from == Status.QUEUED
                    ):
                        transaction.move(task, Status.QUEUED)
                        task.result = None
                        intake.offer(task, found)
                        created += 1
        self._scan.created += created

    def _waiting(self) -> list[str]:
        unstarted = select(TaskRow.id).where(
            TaskRow.status == Status.QUEUED,
            col(TaskRow.log_path).is_(None),
            col(TaskRow.started_at).is_(None),
        )
        with self._core.store.read() as session:
            rows = session.exec(self._seen_here.where(col(SeenRow.task_id).in_(unstarted)))
            return [row.key for row in rows if not row.withdrawn]

    def _withdraw(self, key: str) -> None:
        with self._core.store.write(self._caller) as transaction:
            seen = transaction.session.get_one(SeenRow, (self._source.project_id, self._tracker.place, key))
            task = transaction.task(seen.task_id) if seen.task_id else None
            if task is None or task.status != Status.QUEUED or task.started_at or task.log_path:
                return
            seen.withdrawn, task.result = True, "Withdrawn: it was closed where it was reported."
            Triage(self._core).put_away(transaction, task)
        self._scan.withdrawn += 1
