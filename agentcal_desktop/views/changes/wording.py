"""The words that the parts of the Changes tab share."""

from PySide6.QtCore import QCoreApplication, QLocale

from agentcal_desktop.domain.diffs import Diff, FileDiff
from agentcal_desktop.domain.records import Verdict
from agentcal_desktop.views import words
from agentcal_desktop.views.context import Context


def added_text(count: int) -> str:
    return f"+{QLocale().toString(count)}" if count else ""


def removed_text(count: int) -> str:
    return f"\N{MINUS SIGN}{QLocale().toString(count)}" if count else ""


def files_text(diff: Diff) -> str:
    if len(diff.files) == 1:
        return QCoreApplication.translate("Changes", "1 file")
    return QCoreApplication.translate("Changes", "{count} files").format(
        count=QLocale().toString(len(diff.files))
    )


def file_caption(diff: FileDiff) -> str:
    """What the lines alone do not say."""
    file = diff.file
    parts = [
        {
            "added": QCoreApplication.translate("Changes", "New file"),
            "deleted": QCoreApplication.translate("Changes", "Deleted file"),
            "renamed": QCoreApplication.translate("Changes", "Renamed from {path}").format(
                path=file.old_path
            ),
        }.get(file.status, "")
    ]
    if file.binary:
        parts.append(QCoreApplication.translate("Changes", "Binary, so there are no lines to show"))
    elif not diff.hunks and not diff.truncated:
        parts.append(QCoreApplication.translate("Changes", "No lines changed"))
    return " · ".join(filter(None, parts))


def reviewer_name(context: Context, verdict: Verdict) -> str:
    name = context.feed.agent_name(verdict.agent_id) or words.agent_type_name(verdict.agent_type or "")
    return f"{name} · {verdict.role}" if verdict.role else name


def severity_look(severity: str) -> tuple[str, str, str]:
    """The words, tone and icon of a pill."""
    return {
        "blocker": (QCoreApplication.translate("Changes", "Blocker"), "failed", "circle-alert"),
        "minor": (QCoreApplication.translate("Changes", "Minor"), "completed", "info"),
    }.get(severity, (QCoreApplication.translate("Changes", "Major"), "queued", "triangle-alert"))


def ci_name(status: str) -> str:
    return {
        "pending": QCoreApplication.translate("Changes", "CI pending"),
        "passing": QCoreApplication.translate("Changes", "CI passing"),
        "failing": QCoreApplication.translate("Changes", "CI failing"),
    }[status]
