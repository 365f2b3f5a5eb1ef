"""The Changes tab: the diff, the reviews, and the comments on their way to the agent."""

from collections.abc import Coroutine
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget
from shiboken6 import isValid

from agentcal_desktop.domain.diffs import Diff
from agentcal_desktop.domain.errors import NotFound, Refusal
from agentcal_desktop.domain.records import Task
from agentcal_desktop.models.diff_drafts import Draft, Drafts, comments_input
from agentcal_desktop.models.refresher import Refresher
from agentcal_desktop.views.changes.browser import Browser
from agentcal_desktop.views.changes.left_out import LeftOutFiles
from agentcal_desktop.views.changes.verdicts import Verdicts
from agentcal_desktop.views.changes.watching import RepositoryWatch
from agentcal_desktop.views.changes.wording import added_text, files_text, removed_text
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.widgets.buttons import Button, Segmented
from agentcal_desktop.views.widgets.empty import EmptyState
from agentcal_desktop.views.widgets.labels import ElidedLabel, Label
from agentcal_desktop.views.widgets.layouts import STRETCH, boxed, column, row

_WHILE_WORKING_MS = 4000


class ChangesView(QWidget):
    shown = Signal(str)  # the task whose diff is now on the screen

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._visited = -1
        self._sending: set[str] = set()  # the tasks whose comments are on their way
        self._diff: Diff | None = None
        self._project_id: str | None = None
        self.drafts = Drafts(context.prefs, self)
        self.browser = Browser(context, self.drafts)
        self.verdicts = Verdicts(context, self.tr("Reviews"), at_a_time=3)
        self.empty = EmptyState(context.theme, "file-diff", "", "")
        self.left_out = LeftOutFiles(context)
        self._pages = QStackedWidget()
        for page in (self.empty, self.browser, self.verdicts):
            self._pages.addWidget(page)
        self._count, self._hint = Label(role="strong"), ElidedLabel(role="small")
        self._added, self._removed = Label(role="added"), Label(role="removed")
        self.mode = Segmented({"files": self.tr("Files"), "reviews": self.tr("Reviews")}, self.tr("Show"))
        self._summary = boxed(row(self._count, self._added, self._removed, 2, self._hint, STRETCH, self.mode))

        self._comments = Button("", "ghost", icon="message-square", theme=context.theme)
        self._comments.setToolTip(self.tr("Go to the next comment"))
        discard = Button(self.tr("Discard"), "ghost")
        send = Button(self.tr("Send to the agent"), "primary", icon="send", theme=context.theme)
        self._outbox = boxed(row(self._comments, STRETCH, discard, send))
        self._parts = column(self._summary, self._pages, self.left_out, self._outbox)
        self.setLayout(self._parts)

        self._load, self._refresher = context.loader(self), Refresher(self, 200)
        self._refresher.due.connect(lambda: self._load(self._read))
        RepositoryWatch(context, self, self._refresher, lambda: self._project_id)
        self._later = QTimer(self, singleShot=True, interval=_WHILE_WORKING_MS)
        self._later.timeout.connect(self._refresher.now)
        self.mode.changed.connect(self._show_page)
        self.mode.changed.connect(lambda: self.left_out.set_open(False))
        self.left_out.toggled.connect(lambda: self._pages.setVisible(not self.left_out.is_open))
        self.verdicts.place_chosen.connect(self._go_to)
        self.drafts.changed.connect(self._show_outbox)
        self._comments.clicked.connect(self._next_comment)
        discard.clicked.connect(lambda: self.browser.table.discard(list(self.drafts.all)))
        send.clicked.connect(self._send)
        context.feed.log_grew.connect(self._hear_work)
        context.feed.tasks_changed.connect(self._hear_tasks)
        context.feed.task_deleted.connect(self.drafts.forget)
        self._outbox.hide()

    def show_task(self, task_id: str | None) -> None:
        self.verdicts.show_task(task_id)
        if task_id == self.drafts.task_id:
            self._refresher.soon()
            return
        self._diff = None
        self.browser.clear()
        self.left_out.clear()
        self.drafts.turn_to(task_id)
        self.mode.set_value("files")
        self._summary.hide()
        self._say(self.tr("Reading the changes…"), "")
        self._refresher.now()

    def diff_seen(self) -> Diff | None:
        """The diff on the screen, or else the diff of finished work that this tab showed last."""
        return self._diff if self.isVisible() or (self._diff and self._diff.commits) else None

    def prefetch(self, task_id: str) -> None:
        self._context.loader(self)(lambda: self._context.backend.changes.diff(task_id))

    def set_lead(self, widget: QWidget) -> None:
        self._parts.insertWidget(0, widget)

    def open_left_out(self) -> None:
        self.left_out.set_open(True)

    def focus_lines(self) -> None:
        self.browser.table.setFocus()

    def search(self) -> None:
        self.browser.file_list.setFocus()

    def send_comments(self, message: str = "") -> Coroutine[Any, Any, None]:
        """One follow-up to the task shown now: the message and `drafts.written()`, which must not be empty."""
        return self._send_comments(
            self.drafts.task_id or "", [replace(one) for one in self.drafts.written()], message
        )

    def show_latest(self) -> None:
        if self.browser.files.files:
            self._show_files()
        self._refresher.now()

    def _hear_work(self, task_id: str, _count: int) -> None:
        if task_id == self.drafts.task_id and self.isVisible() and not self._later.isActive():
            self._later.start()

    def _hear_tasks(self, tasks: list[Task]) -> None:
        if not self.isVisible() and any(
            one.id == self.drafts.task_id and one.landing is None for one in tasks
        ):
            self._diff = None  # the task is back at work, so the person expects its diff to change
        if self.drafts.task_id and any(task.parent_id == self.drafts.task_id for task in tasks):
            self.show_task(self.drafts.task_id)

    def _waits_for_writer(self) -> bool:
        """The lines must not move under a comment that is being typed."""
        if is_writing := self.browser.table.is_writing:
            self._later.start()
        return is_writing

    async def _read(self) -> None:
        if (task_id := self.drafts.task_id) is None or self._waits_for_writer():
            return
        backend, problem = self._context.backend, ""
        try:
            diff = await backend.changes.diff(task_id)
        except Refusal as refusal:
            diff, problem = Diff(), str(refusal)
        try:
            verdicts, task = await backend.tasks.verdicts(task_id), await backend.tasks.get(task_id)
        except NotFound:
            return
        if task_id != self.drafts.task_id or self._waits_for_writer():
            return
        # Nothing is awaited from here on: a merge is held to `_diff`, which must be the diff on the screen.
        self._diff, self._project_id = diff, task.project_id
        self.browser.show_diff(diff, verdicts, task.head_commit)
        self.left_out.show_files(diff.left_out, is_all_there_is=not diff.files)
        self._count.setText(files_text(diff))
        self._added.say(added_text(diff.additions))
        self._removed.say(removed_text(diff.deletions))
        how = self.tr("Click a line's number to comment")
        self._hint.setText(self.tr("Not all committed yet") if diff.uncommitted else "" if verdicts else how)
        self.mode.setVisible(bool(verdicts))
        self._summary.setVisible(bool(diff.files or verdicts))
        if problem:
            self._say(self.tr("The changes cannot be read"), translated(problem))
        elif diff.left_out:
            self._say(self.tr("No changes"), self.tr("Only the files below were written."))
        else:
            self._say(
                self.tr("No changes"), self.tr("Files that the agent adds, edits or deletes show here.")
            )

        self.shown.emit(task_id)

    def _say(self, title: str, text: str) -> None:
        """Sets the words that stand in when there is no file to show."""
        self.empty.title.setText(title)
        self.empty.text.setText(text)
        self._show_page()

    def _show_page(self) -> None:
        files = self.browser if self.browser.files.files else self.empty
        self._pages.setCurrentWidget(self.verdicts if self.mode.value() == "reviews" else files)

    def _show_files(self) -> None:
        self.mode.set_value("files")
        self.left_out.set_open(False)
        self._show_page()

    def _go_to(self, file: str, line: int | None) -> None:
        if self.browser.go_to_line(file, line):
            self._show_files()
        else:
            self._context.toast(self.tr("That file is not among the changes."))

    def _show_outbox(self) -> None:
        count = len(self.drafts.written())
        self._outbox.setVisible(count > 0)
        many = self.tr("{count} comments").format(count=count)
        self._comments.setText(self.tr("1 comment") if count == 1 else many)

    def _next_comment(self) -> None:
        written = self.drafts.written()
        self._visited = (self._visited + 1) % len(written)
        self._show_files()
        self.browser.go_to_draft(written[self._visited])

    def _send(self) -> None:
        if (task_id := self.drafts.task_id) and task_id not in self._sending:
            self._sending.add(task_id)
            self._context.launch(
                self._send_comments(task_id, [replace(draft) for draft in self.drafts.written()])
            )

    async def _send_comments(self, task_id: str, drafts: list[Draft], message: str = "") -> None:
        try:
            await self._context.backend.changes.send_comments(task_id, comments_input(drafts, message))
        finally:
            self._sending.discard(task_id)
        if isValid(self):
            self.drafts.remove_sent(task_id, drafts)
            if task_id == self.drafts.task_id:
                self.browser.table.show_notes()
            self._context.toast(self.tr("Your comments were sent to the agent"))
