"""Tasks as an iCalendar feed: history where it happened, and queued work where the forecast puts it."""

from datetime import datetime, timedelta

from icalendar import Calendar, Event

from agentcal_desktop import __version__
from agentcal_desktop.domain.forecast import Forecast, Slot
from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.states import Status
from agentcal_desktop.runner.text import clip, plain
from agentcal_desktop.services.tasks.reader import TaskReader

MOST_OF_EACH = 2000  # past tasks, and coming tasks

_SHORTEST = timedelta(minutes=1)  # calendars hide an event that has no length
_LONGEST_DESCRIPTION = 1000


def feed(tasks: TaskReader, forecast: Forecast, now: datetime, days: int, project_id: str | None) -> bytes:
    past = TaskQuery(
        status=(Status.PR_OPEN, Status.COMPLETED, Status.FAILED, Status.ARCHIVED),
        during=(now - timedelta(days), now + _SHORTEST),
        project_id=project_id,
        sort="when",
        limit=MOST_OF_EACH,
    )
    coming = TaskQuery(
        status=(Status.QUEUED, Status.RUNNING), project_id=project_id, descending=False, limit=MOST_OF_EACH
    )
    slots = {slot.id: slot for slot in forecast.tasks}
    calendar = Calendar()
    calendar.add("prodid", f"-//AgentCal//AgentCal {__version__}//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", "AgentCal")
    calendar.add("refresh-interval", timedelta(minutes=15), parameters={"VALUE": "DURATION"})
    # Deduplicated by id, as a task may end between the two queries.
    for task in {task.id: task for task in (*tasks.matching(coming), *tasks.matching(past))}.values():
        if span := _span(task, slots.get(task.id)):
            calendar.add_component(_event(task, *span, now))
    return bytes(calendar.to_ical())


def _span(task: Task, slot: Slot | None) -> tuple[datetime, datetime] | None:
    """Gives a task's start and end, or None if it has no time, as in the backlog."""
    if slot:
        return (task.status is Status.RUNNING and task.started_at) or slot.start, slot.end
    start = task.scheduled_at if task.status is Status.QUEUED else task.started_at or task.completed_at
    if start is None:
        return None
    length = timedelta(minutes=task.actual_duration_min or task.estimated_duration_min)
    return start, task.completed_at or start + length


def _event(task: Task, start: datetime, end: datetime, now: datetime) -> Event:
    notes = (
        f"Status: {task.outcome}",
        task.waiting.detail if task.waiting else None,
        task.branch and f"Branch: {task.branch}",
        task.pr_url,
        task.description and "\n" + clip(task.description, _LONGEST_DESCRIPTION),
    )
    event = Event()
    event.add("uid", f"{task.id}@agentcal")
    event.add("dtstamp", now)
    event.add("last-modified", task.updated_at)
    event.add("dtstart", start)
    event.add("dtend", max(end, start + _SHORTEST))
    event.add("summary", " ".join(map(plain, task.title.splitlines())))
    event.add("description", "\n".join(map(plain, "\n".join(filter(None, notes)).splitlines())))
    event.add("categories", [task.outcome.value])
    event.add("status", "TENTATIVE" if task.status is Status.QUEUED else "CONFIRMED")
    event.add("transp", "TRANSPARENT")  # an agent's work does not make the person busy
    return event
