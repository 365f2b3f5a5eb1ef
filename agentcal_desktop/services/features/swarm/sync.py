"""Keeps the tasks in step with one swarm's registry, which AgentCal never writes."""

import asyncio
import hashlib
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path, PurePath

from sqlmodel import col, select

from agentcal_desktop.domain.errors import Invalid, NotFound, Refusal
from agentcal_desktop.domain.events import TaskUpdated
from agentcal_desktop.domain.records import Caller, Project
from agentcal_desktop.domain.registry import (
    REGISTRY_NAME,
    Entry,
    Registry,
    parse_registry,
    pull_requests_page,
)
from agentcal_desktop.domain.states import EndReason, Status
from agentcal_desktop.domain.text import Text
from agentcal_desktop.services.core import Core
from agentcal_desktop.services.features.swarm import merging, tmux
from agentcal_desktop.services.features.swarm.survey import Change, Survey, survey
from agentcal_desktop.services.tasks.edits import apply_edits
from agentcal_desktop.store.swarm_tables import SwarmLinkRow, SwarmSpawnRow
from agentcal_desktop.store.tables import RunRow, utc_now
from agentcal_desktop.store.transaction import Transaction

SWARM = Caller("swarm", trusted=False)
LARGEST_MB = 100
# How long after its script a task may take to show up, and how long its record is still looked for.
PATIENCE, _SEARCH = timedelta(seconds=30), timedelta(minutes=10)
_BATCH_SECONDS, _SMALLEST_BATCH, _LARGEST_BATCH = 0.04, 8, 200
_MOST_ERRORS = 20

_NEVER_LISTED = Text(
    "The start script succeeded, but the task is not in the swarm's registry and has no tmux session."
)
_INTERRUPTED = Text(
    "AgentCal stopped while the start script ran, and the task is not in the swarm's registry."
    " It was not started a second time. Look at the swarm's status, then retry."
)


@dataclass
class SyncReport:
    scanned: int = 0
    created: int = 0
    updated: int = 0
    errors: list[str] = field(default_factory=list)


class Sync:
    def __init__(self, core: Core, folder: str) -> None:
        self._core, self._store, self._folder = core, core.store, folder
        self.path = Path(folder) / REGISTRY_NAME
        self.problem: str | None = None  # why the file could not be read the last time
        self.read_at: datetime | None = None  # the last successful reading
        self.report = SyncReport()
        self._applied_hash: bytes | None = None  # the hash of the last content that was fully applied
        self._lock = asyncio.Lock()
        self._created = self._updated = 0  # totals over all readings

    def forget(self) -> None:
        """Makes the next reading compare every record, even if the file is unchanged."""
        self._applied_hash = None

    async def run(self) -> SyncReport:
        """Reads the registry and applies its changes. The counts include a reading that was already under way."""
        created, updated = self._created, self._updated
        async with self._lock:
            now = utc_now()
            try:
                news = await asyncio.to_thread(self._read, now)
            except Invalid as error:
                self.problem = Text("{path} cannot be read. {error}", path=self.path, error=error)
                report = SyncReport(errors=[self.problem])
            else:
                report = SyncReport(self.report.scanned, errors=self.report.errors)
                if news:
                    content_hash, registry, found = news
                    errors: list[str] = [
                        Text("{path}: {error}", path=self.path, error=error)
                        for error in registry.errors[:_MOST_ERRORS]
                    ]
                    report = SyncReport(len(registry.entries) + len(registry.errors), errors=errors)
                    self._applied_hash = None
                    await self._apply(found.changes, report)
                    self._applied_hash = content_hash if found.whole else None
                self.problem, self.read_at, self.report = None, now, report
            await self._give_up_on_spawns(now)
            self._created += report.created
            self._updated += report.updated
            return replace(report, created=self._created - created, updated=self._updated - updated)

    def _read(self, now: datetime) -> tuple[bytes, Registry, Survey] | None:
        if Path(self._folder) == self._core.home.root:
            raise Invalid("It is the list that AgentCal itself publishes. Choose the swarm's own folder.")
        try:
            if self.path.stat().st_size > LARGEST_MB << 20 or not self.path.is_file():
                raise Invalid("It is not a plain file of at most {largest_mb} MB.", largest_mb=LARGEST_MB)
            content = self.path.read_bytes()
        except OSError as error:
            if isinstance(error, FileNotFoundError) and self._is_unused():
                return None  # scripts create the registry with their first task
            raise Invalid("{strerror}.", strerror=error.strerror) from None
        if (content_hash := hashlib.blake2b(content).digest()) == self._applied_hash:
            return None
        registry = parse_registry(content, self._store.zone)
        with self._store.read() as session:
            return content_hash, registry, survey(session, self._folder, registry.entries, now)

    def _projects(self) -> list[Project]:
        return [project for project in self._core.projects.all() if project.swarm_dir == self._folder]

    def _is_unused(self) -> bool:
        ours = col(SwarmLinkRow.project_id).in_([project.id for project in self._projects()])
        with self._store.read() as session:
            listed = session.exec(
                select(SwarmLinkRow.key).where(ours, col(SwarmLinkRow.digest).is_not(None)).limit(1)
            )
            return self.path.parent.is_dir() and listed.first() is None

    async def _apply(self, changes: list[Change], report: SyncReport) -> None:
        done, size = 0, _SMALLEST_BATCH
        created: list[tuple[str, Entry]] = []
        lacks_link = any(one.entry and one.entry.pr_number and not one.entry.pr_url for one in changes)
        pages = await self._pull_request_pages() if lacks_link else {}
        while done < len(changes) and (projects := self._projects()):
            began = time.thread_time()
            with self._store.write(SWARM) as transaction:
                batch = _Batch(transaction, projects, pages)
                batch.take(changes[done : done + size])
            created += batch.created
            report.updated += sum(isinstance(event.payload, TaskUpdated) for event in transaction.events)
            done += size
            took = max(0.001, time.thread_time() - began)
            size = max(_SMALLEST_BATCH, min(_LARGEST_BATCH, 2 * size, int(size * _BATCH_SECONDS / took)))
            await asyncio.sleep(0.003)  # long enough for the window to paint
        report.created = len(created)
        for task_id, entry in created:
            if entry.depends_on and entry.status is Status.QUEUED:
                self._add_dependencies(task_id, entry)
                await asyncio.sleep(0)

    async def _pull_request_pages(self) -> dict[str, str | None]:
        pages = {}
        for project in self._projects():
            with suppress(Refusal):
                remote = await self._core.projects.git(project).attempt("remote", "get-url", project.remote)
                pages[project.id] = pull_requests_page(remote.text)
        return pages

    def _add_dependencies(self, task_id: str, entry: Entry) -> None:
        parents = select(SwarmLinkRow.task_id).where(
            col(SwarmLinkRow.project_id).in_([project.id for project in self._projects()]),
            col(SwarmLinkRow.key).in_(entry.depends_on[:1000]),
        )
        # A cycle, or a task that was deleted or started meanwhile: the swarm's own order still holds.
        with suppress(Refusal), self._store.write(SWARM) as transaction:
            known = list(filter(None, transaction.session.exec(parents)))
            apply_edits(transaction, transaction.task(task_id), {"depends_on": known})

    async def _give_up_on_spawns(self, now: datetime) -> None:
        ours = col(SwarmSpawnRow.project_id).in_([project.id for project in self._projects()])
        with self._store.read() as session:
            spawns = session.exec(select(SwarmSpawnRow).where(ours)).all()
        if not all(spawn.returned_at for spawn in spawns):
            return  # new records are ignored while a spawn script runs
        for late in (spawn for spawn in spawns if spawn.returned_at and spawn.returned_at + PATIENCE <= now):
            alive = late.printed.get("tmux_session") in await tmux.sessions(self._core.environment)
            with self._store.write(SWARM) as transaction:
                spawn = transaction.session.get(SwarmSpawnRow, late.task_id)
                if spawn is None or spawn.returned_at != late.returned_at:
                    continue
                task = transaction.task(spawn.task_id)
                if task.status != Status.RUNNING:
                    if spawn.called_at + _SEARCH < now:
                        transaction.session.delete(spawn)
                elif not (alive or self.problem) and merging.live_run(transaction, task):
                    merging.give_up(transaction, task, _NEVER_LISTED if spawn.succeeded else _INTERRUPTED)


class _Batch:
    def __init__(
        self, transaction: Transaction, projects: list[Project], pages: dict[str, str | None]
    ) -> None:
        self._pages = pages
        self._transaction, self._session, self._projects = transaction, transaction.session, projects
        self.created: list[tuple[str, Entry]] = []
        self._after_their_tasks: list[RunRow | SwarmLinkRow] = []

    def take(self, changes: list[Change]) -> None:
        for change in changes:
            link = (
                self._session.get(SwarmLinkRow, (change.linked_in, change.key)) if change.linked_in else None
            )
            if change.entry:
                entry = self._with_pull_request_link(change.entry)
                link = self._take_entry(entry, link, change.claimed_by)
                link.digest, link.seen = change.digest, merging.values_of(entry)
            elif link:
                self._fail_linked_task(link)
                link.digest = None
        self._session.flush()
        self._session.add_all(self._after_their_tasks)

    def _take_entry(self, entry: Entry, link: SwarmLinkRow | None, claimed_by: str | None) -> SwarmLinkRow:
        transaction = self._transaction
        # A superseded record that runs again is a separate agent, and gets a task of its own.
        is_new = link is None or (
            link.superseded and entry.status is Status.RUNNING and link.seen.get("status") != entry.status
        )
        if link is None:
            link = SwarmLinkRow(
                project_id=(self._named_project(entry) or self._projects[0]).id, key=entry.key
            )
            self._after_their_tasks.append(link)
        if claimed_by:
            self._claim(link, entry, claimed_by)
        elif is_new:
            task, run = merging.new_task(transaction, entry, link.project_id)
            link.task_id, link.superseded = task.id, False
            if link in self._session:
                self._session.expunge(link)  # the link must not be written before its task
                self._after_their_tasks.append(link)
            self._after_their_tasks += filter(None, [run])
            self.created.append((task.id, entry))
            return link
        if link.task_id:
            merging.update_task(transaction, transaction.task(link.task_id), entry, link.seen)
        return link

    def _claim(self, link: SwarmLinkRow, entry: Entry, task_id: str) -> None:
        self._fail_linked_task(link)  # the swarm has used this id before
        link.task_id, link.superseded, link.seen = None, False, {}
        with suppress(NotFound):  # the task was just deleted
            task = self._transaction.task(task_id)
            merging.take_over(task, entry)
            link.task_id = task_id
            if task.end_reason is EndReason.STOPPED:
                link.seen = {"status": Status.RUNNING}
            elif entry.status is Status.QUEUED:  # the task now waits in the swarm, and keeps its slot
                link.seen = {"status": Status.QUEUED}
        if spawn := self._session.get(SwarmSpawnRow, task_id):
            self._session.delete(spawn)

    def _fail_linked_task(self, link: SwarmLinkRow) -> None:
        task = self._transaction.task(link.task_id) if link.task_id else None
        if task and task.status == Status.RUNNING and merging.live_run(self._transaction, task):
            merging.give_up(self._transaction, task, merging.LEFT)
            if task.end_reason is not EndReason.STOPPED:
                link.seen = link.seen | {"status": Status.FAILED}  # resumes if the record returns

    def _with_pull_request_link(self, entry: Entry) -> Entry:
        project = self._named_project(entry) if entry.repository else self._projects[0]
        if entry.pr_number and not entry.pr_url and project and (page := self._pages.get(project.id)):
            return replace(entry, pr_url=f"{page}{entry.pr_number}")
        return entry

    def _named_project(self, entry: Entry) -> Project | None:
        named = PurePath(entry.repository or "").name
        return next((one for one in self._projects if named in (Path(one.path).name, one.name)), None)
