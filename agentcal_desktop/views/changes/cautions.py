"""What the person should know before a merge: what they left unsent, uncommitted or unread."""

from PySide6.QtCore import QCoreApplication

from agentcal_desktop.domain.diffs import Diff, named
from agentcal_desktop.models.diff_drafts import stored_drafts
from agentcal_desktop.views.context import Context


def has_unsent_comments(context: Context, task_id: str) -> bool:
    return bool(stored_drafts(context.prefs, task_id) or context.unsent.message(task_id).text.strip())


def known_cautions(context: Context, task_id: str, diff: Diff) -> list[str]:
    """Those that need no reading. They are of all that lands with the task, so its unmerged parents count too."""
    found = []
    if any(has_unsent_comments(context, one) for one in (task_id, *diff.commits)):
        found.append(QCoreApplication.translate("Cautions", "You have comments on it that were not sent."))
    if secrets := [file.path for file in diff.files if file.looks_secret]:
        text = QCoreApplication.translate("Cautions", "It adds what looks like a secret: {files}")
        found.append(text.format(files=named(secrets, most=5)))
    return found


async def cautions_for(context: Context, task_id: str, diff: Diff) -> list[str]:
    found, edited = known_cautions(context, task_id, diff), []
    for one in await context.backend.tasks.many(list(dict.fromkeys([*diff.commits, task_id]))):
        edits = await context.backend.previews.edits(one.id)
        edited += [*edits.files, *edits.tracked]
    if edited:
        text = QCoreApplication.translate(
            "Cautions", "Changes in its worktree are not committed, and will not land: {files}"
        )
        found.append(text.format(files=named(edited, most=5)))
    return found


def changed_text() -> str:
    return QCoreApplication.translate("Cautions", "Changed since you read it")
