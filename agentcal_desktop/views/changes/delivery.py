"""The last step of a finished task: merging its work."""

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame
from shiboken6 import isValid

from agentcal_desktop.domain.diffs import Diff, MergeCheck, MergeMethod
from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.states import Status, TaskKind
from agentcal_desktop.models.refresher import Refresher
from agentcal_desktop.views import words
from agentcal_desktop.views.changes.reader import Reader
from agentcal_desktop.views.changes.tab import has_changes
from agentcal_desktop.views.changes.wording import added_text, ci_name, files_text, removed_text
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.task_panel.parts import VALUE_INSET, PlainText, Value
from agentcal_desktop.views.task_panel.properties import VERDICTS, web_address
from agentcal_desktop.views.widgets.buttons import Button, IconButton
from agentcal_desktop.views.widgets.labels import ElidedLabel, IconLabel, Pill, restyle
from agentcal_desktop.views.widgets.layouts import STRETCH, boxed, column, row


class DeliveryCard(QFrame):
    changes_requested = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, theme = context, context.theme
        self._task: Task | None = None
        self._diff: Diff | None = None
        self._check: MergeCheck | None = None
        self._refusal = ""
        self._busy: set[str] = set()
        self._mark, self.heading = IconLabel(theme, "git-merge"), ElidedLabel(role="strong")
        self.ci, self.counts = Pill(theme), Value(theme, self.tr("Show the changes"))
        self._open = IconButton(theme, "external-link", self.tr("Open the pull request"), size=26)
        self._again = IconButton(theme, "refresh-cw", self.tr("Check again"), size=26)
        self.reason = PlainText(self.tr("Why it is not merged"), 5)
        self._reason_box = boxed(row(self.reason, margins=(VALUE_INSET, 0, 0, 4)))
        self._hand = Button(self.tr("Hand the conflict to the agent"), "primary")
        self._methods: dict[MergeMethod, Button] = {
            "squash": Button(self.tr("Squash")),
            "merge": Button(self.tr("Merge")),
        }
        self._methods["squash"].setToolTip(self.tr("Add the work as one commit"))
        self._methods["merge"].setToolTip(self.tr("Keep the task's commits, and add a merge commit"))
        top = row(VALUE_INSET, self._mark, self.heading, STRETCH, self.ci, self._again, self._open, spacing=6)
        self._actions = boxed(row(self.counts, STRETCH, *self._methods.values(), self._hand))
        self.setLayout(column(top, self._reason_box, self._actions, spacing=4, margins=(6, 9, 10, 9)))

        self._reader, self._refresher = Reader(context, self, self._read), Refresher(self, 100)
        self._refresher.due.connect(self._reader.ask)
        self.counts.clicked.connect(self.changes_requested)
        self._open.clicked.connect(self._open_pull_request)
        self._again.clicked.connect(self._check_again)
        self._hand.clicked.connect(lambda: self._begin(None))
        for method, button in self._methods.items():
            button.clicked.connect(lambda _checked=False, method=method: self._begin(method))
        for button in (*self._methods.values(), self._hand):
            button.installEventFilter(self)
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # A refusal swaps the buttons, so the second half of a double click would press another one.
        return event.type() == QEvent.Type.MouseButtonDblClick

    def show_task(self, task: Task) -> None:
        before, self._task = self._task, task
        if before is None or (before.id, before.status, before.head_commit) != (
            task.id,
            task.status,
            task.head_commit,
        ):
            self._diff, self._check, self._refusal = None, None, ""
        is_finished = task.outcome is Status.COMPLETED or task.status is Status.PR_OPEN
        is_offered = is_finished and has_changes(task) and task.kind is not TaskKind.STAGE
        if is_offered:
            self._draw()
        self.setVisible(is_offered)
        self._refresher.soon()

    async def _read(self) -> None:
        if (task := self._task) is None or task.merged_at:
            return
        changes = self._context.engine.changes
        try:
            diff, check = self._diff or await changes.diff(task.id), await changes.check_merge(task.id)
        except Refusal as refusal:
            diff, check = None, MergeCheck(possible=False, reason=str(refusal))
        if isValid(self) and self._task is task:
            self._diff, self._check = diff, check
            self._draw()

    def _check_again(self) -> None:
        self._refusal = ""
        if self._task and self._task.status is Status.PR_OPEN:
            self._context.launch(self._context.engine.pull_requests.refresh(self._task.id))
        self._reader.ask()

    def _draw(self) -> None:
        if (task := self._task) is None:
            return
        project, diff, check = (
            self._context.engine.projects.get(task.project_id or ""),
            self._diff,
            self._check,
        )
        is_open, is_busy = task.status is Status.PR_OPEN, task.id in self._busy
        is_settled = bool(task.merged_at) or (diff is not None and not diff.files and not is_open)
        conflicts = bool(check and check.conflicts)
        reason = "" if is_settled else translated(self._refusal or (check.reason if check else None))
        if is_open:
            reason = "\n".join(dict.fromkeys(filter(None, [reason, *self._troubles(task)])))
        heading, icon, tone = self._headline(task, (check and check.into) or project.base_branch, is_settled)
        if reason:
            icon, tone = "circle-alert", "failed" if self._refusal or conflicts else "queued"
        self.heading.setText(heading)
        self._mark.set_icon(icon, tone)
        restyle(self, "tone", tone)
        if reason != self.reason.text():
            self.reason.set_text(reason)
        self._reason_box.setVisible(bool(reason))
        self._again.setVisible(bool(reason) or is_open)
        self._open.setVisible(web_address(task.pr_url) is not None)
        self.ci.setVisible(is_open and task.ci_status is not None)
        if task.ci_status:
            self.ci.set(ci_name(task.ci_status), *VERDICTS[task.ci_status])
        self._actions.setVisible(not is_settled)
        counts = (files_text(diff), added_text(diff.additions), removed_text(diff.deletions)) if diff else ()
        self.counts.set("  ".join(filter(None, counts)), color="pr_open", enabled=diff is not None)
        self._hand.setVisible(conflicts)
        self._hand.setEnabled(not is_busy)
        for method, button in self._methods.items():
            button.setVisible(not conflicts)
            button.setEnabled(not is_busy)
            restyle(button, "kind", "primary" if method == project.merge_method else "plain")

    def _troubles(self, task: Task) -> list[str | None]:
        if (pull := self._context.engine.pull_requests.get(task.id)) is None:
            return []
        failing = ", ".join(check.name for check in pull.checks if check.state == "failing")
        return [
            failing and self.tr("Failing: {checks}").format(checks=failing),
            self.tr("This may be out of date: the git host could not be asked.") if task.pr_stale else None,
            translated(pull.problem),
        ]

    def _headline(self, task: Task, branch: str, is_settled: bool) -> tuple[str, str, str]:
        if task.merged_at:
            text = self.tr("Merged into {branch}, {when}")
            return text.format(branch=branch, when=words.moment_text(task.merged_at)), "git-merge", "running"
        if is_settled:
            return self.tr("Nothing to merge: no file was changed"), "check", "completed"
        if task.id in self._busy:
            text = self.tr("Merging into {branch}…")
        elif task.status is Status.PR_OPEN:
            text = self.tr("Pull request #{number} into {branch}")
        elif self._check and self._check.conflicts:
            text = self.tr("Conflicts with {branch}")
        elif self._check and self._check.possible and not self._refusal:
            text = self.tr("Ready to merge into {branch}")
        else:
            text = self.tr("Not merged into {branch} yet")
        icon = "git-pull-request" if task.status is Status.PR_OPEN else "git-merge"
        return text.format(branch=branch, number=task.pr_number), icon, "pr_open"

    def _begin(self, method: MergeMethod | None) -> None:
        if task := self._task:
            self._busy.add(task.id)
            self._refusal = ""
            self._draw()
            self._context.launch(self._deliver(task.id, method))

    async def _deliver(self, task_id: str, method: MergeMethod | None) -> None:
        """Without a method, the conflict goes to the agent."""
        changes = self._context.engine.changes
        try:
            await (changes.merge(task_id, method) if method else changes.resolve_conflict(task_id))
        except Refusal as refusal:
            if not (isValid(self) and self.isVisible() and self._task and self._task.id == task_id):
                raise
            self._refusal = str(refusal)
        finally:
            self._busy.discard(task_id)
            if isValid(self) and self._task:
                self.show_task(self._task)

    def _open_pull_request(self) -> None:
        if self._task and (url := web_address(self._task.pr_url)):
            QDesktopServices.openUrl(url)
