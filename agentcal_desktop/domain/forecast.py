"""The forecast: the plan's admission, run forward on estimated durations."""

import heapq
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

from agentcal_desktop.domain.estimates import Estimates
from agentcal_desktop.domain.plan import Admission, Job, World
from agentcal_desktop.domain.states import Status

_SHORTEST_SHARE = 0.25
_OVERRUN_SHARE = 0.1  # a task that is past its estimate is given this much more


@dataclass(frozen=True, slots=True)
class Slot:
    id: str
    start: datetime
    end: datetime
    agent_id: str | None


@dataclass(frozen=True, slots=True)
class Finish:
    early: datetime
    likely: datetime
    late: datetime


@dataclass(frozen=True, slots=True)
class Forecast:
    tasks: list[Slot]  # those that run, and those that will start if nobody steps in
    finish: Finish | None


def forecast(world: World, estimates: Estimates, now: datetime) -> Forecast:
    likely = _simulate(world, estimates, now, deviations=0)
    if not likely:
        return Forecast([], None)
    early, end, late = (
        max(slot.end for slot in slots)
        for slots in (_simulate(world, estimates, now, -1), likely, _simulate(world, estimates, now, 1))
    )
    # Shorter tasks can, in rare orders, make a longer night.
    return Forecast(likely, Finish(min(early, end), end, max(late, end)))


def _simulate(world: World, estimates: Estimates, now: datetime, deviations: int) -> list[Slot]:
    def duration(job: Job, agent_id: str | None) -> timedelta:
        usual = estimates.of(agent_id, job.demand.agent_type, job.project_id)
        share = max(_SHORTEST_SHARE, 1 + deviations * usual.spread)
        return timedelta(minutes=(job.estimate_min or usual.minutes) * share)

    admission = Admission(world)
    slots: list[Slot] = []
    agenda: list[tuple[datetime, str, str]] = [(now, "", "wake")]
    agenda += [
        (w.limited_until, "", "wake") for w in world.workers if w.limited_until and w.limited_until > now
    ]
    slot_holders: dict[str, str | None] = {}
    obstacles: dict[str, int] = {}
    children = defaultdict(list)

    for job in world.jobs.values():
        if job.status is Status.RUNNING:
            start, length = job.started_at or now, duration(job, job.demand.agent_id)
            end = start + length if start + length > now else now + length * _OVERRUN_SHARE
            slots.append(Slot(job.id, start, end, job.demand.agent_id))
            agenda.append((end, job.id, "end"))
            if job.takes_slot:
                slot_holders[job.id] = job.demand.agent_id
        elif job.status is Status.QUEUED and not job.hold and job.has_place:
            parents = [parent for parent in job.depends_on if parent in world.jobs]
            for parent in parents:
                children[parent].append(job.id)
            obstacles[job.id] = len(parents) + 1  # and its own time
            agenda.append((max(now, job.scheduled_at or now, job.retry_at or now), job.id, "due"))

    heapq.heapify(agenda)
    while agenda:
        moment = agenda[0][0]
        while agenda and agenda[0][0] == moment:
            _, task_id, what = heapq.heappop(agenda)
            if what == "end" and task_id in slot_holders:
                admission.release(slot_holders[task_id])
            for freed in children[task_id] if what == "end" else [task_id] if what == "due" else []:
                obstacles[freed] -= 1
                if not obstacles[freed]:
                    admission.offer(world.jobs[freed])
        for job, worker in admission.admit(moment):
            end = moment + duration(job, worker.id)
            slots.append(Slot(job.id, moment, end, worker.id))
            slot_holders[job.id] = worker.id
            heapq.heappush(agenda, (end, job.id, "end"))
    return slots
