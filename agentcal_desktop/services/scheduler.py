"""Carries out the plan: starts what may start, and records why the rest waits."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta

import psutil

from agentcal_desktop.domain.forecast import Forecast, forecast
from agentcal_desktop.domain.plan import Job, World, plan, spare_memory
from agentcal_desktop.domain.records import Event
from agentcal_desktop.domain.states import Phase, Status, WaitReason
from agentcal_desktop.services.background import Background
from agentcal_desktop.services.queue import Queue
from agentcal_desktop.services.settings import Settings
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.tables import utc_now
from agentcal_desktop.store.transaction import Transaction

_MEMORY_RECHECK = timedelta(seconds=2)


def free_memory_mb() -> int:
    return int(psutil.virtual_memory().available >> 20)


class Scheduler:
    def __init__(self, store: Store, settings: Settings, memory_of: Callable[[str], int]) -> None:
        self._store = store
        self._settings = settings
        self._memory_of = memory_of
        self._queue = Queue(store)
        self._wake = asyncio.Event()
        self._started = False
        store.before_task_events.append(self._say_why_they_wait)
        store.listeners.append(self._hear)

    def start(self, background: Background) -> None:
        async def step() -> datetime | None:
            return self.dispatch()

        self._started = True
        background.repeat("Scheduling", step, self._wake)

    def stop(self) -> None:
        self._started = False

    def forecast(self) -> Forecast:
        return forecast(self._world(self._queue.jobs), self._store.estimates, utc_now())

    def dispatch(self) -> datetime | None:
        """One pass. Gives the time of the next, if nothing else changes before."""
        if not self._started:
            return None
        now, world = utc_now(), self._world(self._queue.jobs)
        decided = plan(world, now)
        news = {
            key: reason for key, reason in decided.waiting.items() if self._queue.waiting.get(key) != reason
        }
        if decided.starts or news:
            types = {worker.id: worker.type for worker in world.workers}
            with self._store.write() as transaction:
                transaction.planned = True
                for task_id, reason in news.items():
                    transaction.set_waiting(transaction.task(task_id), reason)
                for task_id, agent_id in decided.starts:
                    row = transaction.task(task_id)
                    transaction.move(row, Status.RUNNING)
                    row.agent_id, row.agent_type, row.retry_at = agent_id, types[agent_id], None
                    row.phase, row.started_at = row.phase or Phase.SETUP, row.started_at or transaction.now
        times = (
            now + _MEMORY_RECHECK if w.reason is WaitReason.MEMORY else w.until
            for w in decided.waiting.values()
        )
        return min(filter(None, times), default=None)

    def _hear(self, events: list[Event]) -> None:
        self._queue.apply(events)
        self._wake.set()

    def _say_why_they_wait(self, transaction: Transaction) -> None:
        """A task is never seen queued without its reason, not even in the reply that creates it."""
        rows = [touched.row for touched in transaction.touched.values() if not touched.deleted]
        if transaction.planned or not (queued := [row for row in rows if row.status == Status.QUEUED]):
            return
        world = self._world(self._queue.jobs_after(transaction))
        decided = plan(replace(world, workers=self._queue.workers_after(transaction)), transaction.now)
        for row in queued:
            transaction.set_waiting(row, decided.waiting.get(row.id))

    def _world(self, jobs: dict[str, Job]) -> World:
        config = self._settings.config
        used = [
            self._memory_of(job.id)
            for job in jobs.values()
            if job.status is Status.RUNNING and job.takes_slot
        ]
        return World(
            jobs=jobs,
            workers=self._queue.workers,
            cap=config.max_concurrent_agents,
            paused=config.paused,
            spare_memory_mb=spare_memory(
                free_memory_mb(), config.min_free_memory_mb, config.agent_memory_mb, used
            ),
            agent_memory_mb=config.agent_memory_mb,
        )
