"""What the person should know before a merge: what they left unsent, uncommitted or unread."""

from PySide6.QtCore import QCoreApplication

from agentcal_desktop.domain.diffs import Diff, named
from agentcal_desktop.models.diff_drafts import stored_drafts
from agentcal_desktop.views.context import Context


def has_unsent_comments(context: Context, task_id: str) -> bool:
    return bool(stored_drafts(context.prefs, task_id) or context.unsent.message(task_id).text.strip())


async def cautions_for(context: Context, task_id: str, diff: Diff) -> list[str]:
    """Of all that lands with the task, so its unmerged parents count too."""
    ids, edited = list(dict.fromkeys([*diff.commits, task_id])), []
    for one in await context.backend.tasks.many(ids):
        edits = await context.backend.previews.edits(one.id)
        edited += [*edits.files, *edits.tracked]
    secrets = [file.path for file in diff.files if file.looks_secret]
    found = (
        (
            any(has_unsent_comments(context, one) for one in ids),
            QCoreApplication.translate("Cautions", "You have comments on it that were not sent."),
        ),
        (
            edited,
            QCoreApplication.translate(
                "Cautions", "Changes in its worktree are not committed, and will not land: {files}"
            ).format(files=named(edited, most=5)),
        ),
        (
            secrets,
            QCoreApplication.translate("Cautions", "It adds what looks like a secret: {files}").format(
                files=named(secrets, most=5)
            ),
        ),
    )
    return [text for applies, text in found if applies]


def changed_text() -> str:
    return QCoreApplication.translate("Cautions", "Changed since you read it")
