"""The titles that AgentCal gives its own tasks are stored in English, and shown in the window's language."""

import re

from PySide6.QtCore import QCoreApplication

from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.states import TaskKind

_GIVEN = {
    TaskKind.REVIEW: re.compile(r"Review(?: as (?P<role>[^:]+))?: (?P<title>.*)"),
    TaskKind.JUDGE: re.compile(r"Rank the attempts: (?P<title>.*)"),
    TaskKind.ATTEMPT: re.compile(r"Attempt (?P<number>\d+): (?P<title>.*)"),
    TaskKind.NOTES: re.compile(r"Split notes into tasks(?:: (?P<title>.*))?"),
}


def narrow_title_of(task: Task) -> str:
    """Puts an attempt's number first, since in a narrow place all would read "Attempt…"."""
    found = task.kind is TaskKind.ATTEMPT and _GIVEN[task.kind].fullmatch(task.title)
    return f"{found['number']} · {found['title']}" if found else title_of(task)


def title_of(task: Task) -> str:
    """A title that the person has changed stays as it is."""
    if not ((pattern := _GIVEN.get(task.kind)) and (found := pattern.fullmatch(task.title))):
        return task.title
    fields = found.groupdict()
    if fields.get("role"):
        words = QCoreApplication.translate("Titles", "Review as {role}: {title}")
    elif task.kind is TaskKind.REVIEW:
        words = QCoreApplication.translate("Titles", "Review: {title}")
    elif task.kind is TaskKind.JUDGE:
        words = QCoreApplication.translate("Titles", "Rank the attempts: {title}")
    elif task.kind is TaskKind.ATTEMPT:
        words = QCoreApplication.translate("Titles", "Attempt {number}: {title}")
    elif fields["title"] is None:
        words = QCoreApplication.translate("Titles", "Split notes into tasks")
    else:
        words = QCoreApplication.translate("Titles", "Split notes into tasks: {title}")
    return words.format(**fields)
