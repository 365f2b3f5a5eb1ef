"""Sources: where each project's work is found, and when they are scanned."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from sqlmodel import Session

from agentcal_desktop.domain.errors import Conflict, Invalid, NotFound, Refusal
from agentcal_desktop.domain.events import (
    LiveEvent,
    ProjectEvent,
    SourceCreated,
    SourceDeleted,
    SourceEvent,
    SourceScanned,
    SourceUpdated,
    TaskCompleted,
    TaskFailed,
    any_of,
)
from agentcal_desktop.domain.forges import RemoteAddress
from agentcal_desktop.domain.records import ENGINE, PERSON, Caller, Task
from agentcal_desktop.domain.sources import Scan, Source, SourceKind
from agentcal_desktop.domain.states import ACTIVE, Status, TaskKind
from agentcal_desktop.domain.text import Text, storable
from agentcal_desktop.services.core import Core, Feature
from agentcal_desktop.services.features.forges.client import ForgeClient
from agentcal_desktop.services.features.forges.service import Forges
from agentcal_desktop.services.features.sources.documents import tidy
from agentcal_desktop.services.features.sources.folders import Folder
from agentcal_desktop.services.features.sources.inputs import NotesInput, SourceInput
from agentcal_desktop.services.features.sources.issues import Issues, client_for
from agentcal_desktop.services.features.sources.notes import Notes, Splitting
from agentcal_desktop.services.features.sources.rows import (
    complete,
    next_scan_at,
    site_of,
    source_record,
    source_row,
    source_rows,
)
from agentcal_desktop.services.features.sources.sentry import Sentry
from agentcal_desktop.services.features.sources.trackers import RateLimited, TrackerScan
from agentcal_desktop.services.features.sources.triage import Triage
from agentcal_desktop.services.projects.service import default_project_id, project_row
from agentcal_desktop.services.support.background import cause, wait_for_event
from agentcal_desktop.services.support.secrets import MASK
from agentcal_desktop.services.support.watching import Watcher
from agentcal_desktop.services.tasks.edits import apply_edits, authorize_assignment
from agentcal_desktop.services.tasks.extensions import Extensions
from agentcal_desktop.store.source_tables import SourceRow
from agentcal_desktop.store.tables import TaskRow, utc_now
from agentcal_desktop.store.transaction import Transaction

_LOOK_AGAIN = timedelta(minutes=1)


class Sources(Feature):
    def __init__(self, core: Core, forges: Forges) -> None:
        super().__init__(core)
        self._forges = forges
        self._wake = asyncio.Event()
        self._scan_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._scanning: dict[str, bool] = {}  # by source: whether someone asked for the scan
        self._timed: dict[str, asyncio.Task[None]] = {}
        self._clients: dict[str, ForgeClient] = {}
        self._folders: dict[tuple[str, str | None], Folder] = {}
        self._watchers: dict[tuple[str, str | None], asyncio.Task[None]] = {}

    def extensions(self) -> Extensions:
        return Extensions.joined([Triage(self.core).extensions(), Splitting(self.core).extensions()])

    def start(self) -> None:
        self.store.subscribe(self._hear)
        self.core.background.repeat("Scanning sources", self._step, self._wake)

    def all(self) -> list[Source]:
        with self.store.read() as session:
            return [self._record(row) for row in source_rows(session)]

    def get(self, source_id: str) -> Source:
        with self.store.read() as session:
            return self._record(source_row(session, source_id))

    def create(self, given: SourceInput, caller: Caller = PERSON) -> Source:
        caller.require_trust("Adding a source")
        given.require("kind")
        with self.store.write(caller) as transaction:
            project_id = _project_id(transaction.session, given.project_id)
            row = SourceRow(project_id=project_id, kind=given.kind, interval_min=given.interval_min)
            return self._save(transaction, row, given, SourceCreated)

    def update(self, source_id: str, given: SourceInput, caller: Caller = PERSON) -> Source:
        caller.require_trust("Changing a source")
        with self.store.write(caller) as transaction:
            row = source_row(transaction.session, source_id)
            for name in ("kind", "project_id"):
                if given.given().get(name, getattr(row, name)) != getattr(row, name):
                    raise Invalid("{name}: this cannot be changed. Add another source.", name=name)
            return self._save(transaction, row, given, SourceUpdated)

    def delete(self, source_id: str, caller: Caller = PERSON) -> None:
        """Deletes a source, and keeps its tasks and the record of what it found."""
        caller.require_trust("Removing a source")
        with self.store.write(caller) as transaction:
            row = source_row(transaction.session, source_id)
            transaction.emit(SourceDeleted(self._record(row)))
            transaction.session.delete(row)
        self.core.secrets.put(_owner(row), {})
        self._clients.pop(source_id, None)

    async def scan(self, source_id: str, caller: Caller = PERSON) -> Scan:
        """Scans a source and waits for the end. Any error is in the result, and is stored on the source."""
        caller.require_trust("Scanning a source")
        self.get(source_id)
        scan = Scan()
        # A background job, so that the scan ends with the engine and not when the caller stops waiting.
        job = self.core.background.spawn("Scanning a source", self._scan(source_id, scan, caller))
        await asyncio.shield(job)
        return scan

    async def remote_of(self, project_id: str) -> RemoteAddress | None:
        """Gives the repository on a forge that has the project's issues: for a fork, its upstream."""
        project = self.core.projects.get(project_id)
        with suppress(Refusal, OSError):
            return await self._forges.address(project)
        return None

    def add_notes(self, given: NotesInput, caller: Caller = PERSON) -> Task:
        """Adds meeting notes, and gives the task that splits them."""
        if not (text := tidy(given.text)):
            raise Invalid("The notes are empty.")
        with self.store.write(caller) as transaction:
            session = transaction.session
            notes = Notes(_project_id(session, given.project_id), given.name, text)
            reader = session.get(TaskRow, seen.task_id or "") if (seen := notes.seen(session)) else None
            if reader and (
                reader.status in ACTIVE or Status.COMPLETED in (reader.status, reader.archived_from)
            ):
                raise Conflict(
                    'These notes were already given to the task "{title}" ({id}).',
                    title=reader.title,
                    id=reader.id,
                )
            row = notes.add_reader(transaction)
            apply_edits(transaction, row, {"agent_id": given.agent_id})
            authorize_assignment(transaction, row)
        return transaction.snapshot(row)

    def _save(
        self, transaction: Transaction, row: SourceRow, given: SourceInput, event: type[SourceEvent]
    ) -> Source:
        values, old_token, old_site = given.given(), self._token(row), site_of(row)
        values.pop("project_id", None)
        if values.get("token") == MASK:
            del values["token"]
        has_new_token, token = "token" in values, values.pop("token", old_token)
        with transaction.session.no_autoflush:
            complete(transaction.session, row, values)
        if old_token and site_of(row) != old_site and not has_new_token:
            raise Invalid("token: give it again, as the stored one is for another address.")
        if row.kind == SourceKind.SENTRY and not token:
            raise Invalid("token: a Sentry source needs one, with the scopes project:read and event:read.")
        if site_of(row) != old_site or token != old_token:
            row.limited_until = None
        transaction.session.add(row)
        self.core.secrets.put(_owner(row), {site_of(row): token} if token else {})
        return self._announce(transaction, row, event)

    def _token(self, row: SourceRow) -> str | None:
        """Gives the source's token. It is keyed by site, so that it can never be sent to another."""
        return self.core.secrets.get(_owner(row)).get(site_of(row))

    def _record(self, row: SourceRow) -> Source:
        return source_record(
            row, has_token=bool(self._token(row)), scanning=self._scanning.get(row.id, False)
        )

    def _announce(self, transaction: Transaction, row: SourceRow, event: type[SourceEvent]) -> Source:
        transaction.emit(event(source := self._record(row)))
        return source

    def _hear(self, events: list[LiveEvent]) -> None:
        if any_of(events, SourceEvent, ProjectEvent):
            self._wake.set()

    async def _step(self) -> datetime | None:
        with self.store.read() as session:
            rows = [row for row in source_rows(session) if row.enabled]
        watched = {(row.id, row.folder): row for row in rows if row.folder and row.interval_min}
        for key in self._watchers.keys() - watched.keys():
            self._watchers.pop(key).cancel()
        for key in watched.keys() - self._watchers.keys():
            self._watchers[key] = self.core.background.spawn("Watching notes", self._watch(watched[key]))
        self._timed = {source_id: job for source_id, job in self._timed.items() if not job.done()}
        later = []
        for row in rows:
            if (due := next_scan_at(row)) is None or row.id in self._scanning or row.id in self._timed:
                continue
            if due > utc_now():
                later.append(due)
            else:
                work = self._scan(row.id, Scan(), ENGINE)
                self._timed[row.id] = self.core.background.spawn("Scanning a source", work)
        if self._timed or self._scanning:  # in case a scan cannot even record that it failed
            later.append(utc_now() + _LOOK_AGAIN)
        return min(later, default=None)

    async def _watch(self, row: SourceRow) -> None:
        folder, changed = self._folder(row), asyncio.Event()

        def hear(events: list[LiveEvent]) -> None:
            ended = (
                one.payload.task for one in events if isinstance(one.payload, TaskCompleted | TaskFailed)
            )
            if any(task.kind is TaskKind.NOTES for task in ended):
                changed.set()

        unsubscribe = self.store.subscribe(hear)
        try:
            with Watcher(step_ms=200).watching(folder.path, changed):
                while True:
                    changed.clear()
                    try:
                        await self._scan(row.id, Scan(), ENGINE)
                    except Exception as error:  # a full disk, say; the watch goes on
                        self.core.background.report("Watching notes", error)
                    due = (
                        folder.look_again_at or utc_now() + _LOOK_AGAIN
                    )  # poll too: a network drive reports no changes
                    await wait_for_event(changed, (due - utc_now()).total_seconds())
        finally:
            unsubscribe()

    def _folder(self, row: SourceRow) -> Folder:
        return self._folders.setdefault((row.id, row.folder), Folder(self.store, Path(row.folder or "")))

    async def _scan(self, source_id: str, scan: Scan, caller: Caller) -> None:
        async with self._scan_locks[source_id]:
            with self.store.read() as session:
                row = session.get(SourceRow, source_id)
            if row is None:
                return
            limited_until = None
            self._scanning[source_id] = asked = caller is not ENGINE
            try:
                await self._find(row, scan, asked)
            except Refusal as refusal:
                scan.error = str(refusal)
                limited_until = refusal.until if isinstance(refusal, RateLimited) else None
            except Exception as error:  # recorded too, so that the scan is not repeated at once
                scan.error = Text("The scan failed: {cause}", cause=cause(error))
                self.core.background.report("Scanning a source", error)
            finally:
                del self._scanning[source_id]
            scan.error = scan.error and storable(scan.error)
            with self.store.write(caller) as transaction, suppress(NotFound):
                self._keep(transaction, source_row(transaction.session, source_id), scan, limited_until)
            self._wake.set()

    def _keep(self, transaction: Transaction, row: SourceRow, scan: Scan, limit: datetime | None) -> None:
        """Stores a scan's result. A timed scan emits an event only if it is the first or changed something."""
        is_news = (
            transaction.caller is not ENGINE or scan.created or scan.withdrawn or scan.error != row.last_error
        )
        is_first = row.last_scan_at is None
        row.last_scan_at, row.last_error, row.last_created = transaction.now, scan.error, scan.created
        row.limited_until = limit
        if is_news or is_first:
            self._announce(transaction, row, SourceScanned)

    async def _find(self, row: SourceRow, scan: Scan, asked: bool) -> None:
        if row.kind == SourceKind.NOTES:
            return await self._folder(row).scan(row, scan, at_once=asked)
        if row.limited_until and row.limited_until > utc_now():
            raise RateLimited(row.limited_until)
        if row.kind == SourceKind.SENTRY:
            return await TrackerScan(self.core, row, Sentry(row, self._token(row)), scan).run()
        # A client that failed would pause by itself, so it is not kept: "Scan now" must send a request.
        client = await client_for(self._forges, row, self._token(row), self._clients.pop(row.id, None))
        issues = Issues(row, client, await self.remote_of(row.project_id))
        await TrackerScan(self.core, row, issues, scan).run()
        self._clients[row.id] = client
        return None


def _owner(row: SourceRow) -> str:
    return f"source:{row.id}"


def _project_id(session: Session, given: str | None) -> str:
    if not (project_id := given or default_project_id(session)):
        raise Invalid("project_id: there is no project yet. Add one first.")
    try:
        return project_row(session, project_id).id
    except NotFound as error:
        raise Invalid(str(error)) from None
