"""The foot of the Review page's list: the merge queue's progress, and the last decision with its Undo."""

from dataclasses import dataclass, replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QProgressBar

from agentcal_desktop.domain.actions import Action, require_allowed
from agentcal_desktop.domain.diffs import Diff
from agentcal_desktop.domain.landing import Landing
from agentcal_desktop.domain.records import Task
from agentcal_desktop.views.changes.merge_all import MergeAll
from agentcal_desktop.views.changes.requests import MERGING, Request, Requests
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.review.keys import Key
from agentcal_desktop.views.review.rows import Row
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.labels import ElidedLabel
from agentcal_desktop.views.widgets.layouts import boxed, column, row


@dataclass(frozen=True, slots=True)
class Decision:
    task_ids: list[str]  # in the order in which they land
    text: str
    is_pick: bool = False


class Decisions(QFrame):
    undoing = Signal(str)  # the id of a task whose decision is being undone

    def __init__(self, context: Context, requests: Requests, batches: MergeAll) -> None:
        super().__init__()
        self._context, self._requests = context, requests
        self._made: list[Decision] = []
        self._in_this_round: set[str] = (
            set()
        )  # what is merging, and what has landed since the queue was last empty
        self.progress_text, self.last = ElidedLabel(role="strong"), ElidedLabel(role="small")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName(self.tr("Merge queue"))
        undo = Button(self.tr("Undo"), "ghost")
        undo.show_key(Key.UNDO)
        self._queue = boxed(column(self.progress_text, self.progress, spacing=6, margins=(0, 6, 8, 6)))
        self._undo = boxed(line := row(self.last, undo, spacing=2))
        line.setStretch(0, 1)
        self.setLayout(column(self._queue, self._undo, spacing=0, margins=(12, 4, 4, 4)))
        undo.clicked.connect(self.undo)
        requests.began.connect(self._note_request)
        batches.began.connect(self._note_batch)
        for source in (requests, batches):
            source.refused.connect(self.forget)
        self._load = context.loader(self)
        context.feed.tasks_changed.connect(self._check_picks)
        self._show()

    def show_rows(self, rows: list[Row]) -> None:
        merging = {row.task_id for row in rows if row.is_merging}
        landed = self._in_this_round & {row.task_id for row in rows if row.is_merged}
        self._in_this_round = landed | merging if merging else set()
        count = len(self._in_this_round)
        done = count - len(merging)
        text = self.tr("Merging: {done} of {count} landed") if count > 1 else self.tr("Merging…")
        self.progress_text.setText(text.format(done=done, count=count))
        self.progress.setRange(
            0, count if done else 0
        )  # a batch is checked as one, so it has no steps to show
        self.progress.setValue(done)
        self._show()

    def undo(self) -> None:
        if self._made:
            self._context.launch_once(self.undo, self._undo_last)

    def note_pick(self, task: Task) -> None:
        self._add([task.id], self.tr("Pick: {title}").format(title=task.title), is_pick=True)
        self._check_picks()

    def _check_picks(self) -> None:
        if any(made.is_pick for made in self._made):
            self._load(self._forget_final_picks)

    async def _forget_final_picks(self) -> None:
        for pick in [made for made in self._made if made.is_pick]:
            can_undo = await self._context.backend.contests.can_undo_pick(pick.task_ids[0])
            if pick in self._made and not can_undo:
                self.forget(pick.task_ids[0])

    def _note_request(self, request: Request, task: Task, shown: Diff | None) -> None:
        if request is Request.DISCARD:
            self._add([task.id], self.tr("Discard: {title}").format(title=task.title))
        elif request in MERGING:
            decided = {task_id for decision in self._made for task_id in decision.task_ids}
            parents = [one for one in (shown.parents if shown else ()) if one not in decided]
            self._add([*parents, task.id], self.tr("Merge: {title}").format(title=task.title))
        elif request is not Request.OTHER or task.landing is Landing.DISCARDED:
            self.forget(task.id)

    def _note_batch(self, tasks: list[Task]) -> None:
        self._add([task.id for task in tasks], self.tr("Merge all: {count}").format(count=len(tasks)))

    def _add(self, task_ids: list[str], text: str, is_pick: bool = False) -> None:
        for task_id in task_ids:
            self.forget(task_id)
        self._made.append(Decision(task_ids, text, is_pick))
        self._show()

    def forget(self, task_id: str) -> None:
        """The task has moved on, so the decisions about it can no longer be undone."""
        rest = (
            replace(made, task_ids=[one for one in made.task_ids if one != task_id]) for made in self._made
        )
        self._made = [made for made in rest if made.task_ids]
        self._show()

    def _show(self) -> None:
        self.last.setText(self._made[-1].text if self._made else "")
        self._queue.setVisible(bool(self._in_this_round))
        self._undo.setVisible(bool(self._made))
        self.setVisible(bool(self._in_this_round or self._made))

    async def _undo_last(self) -> None:
        """Takes back what still waits. What has landed stays the last decision until its revert is confirmed."""
        task_ids = self._made[-1].task_ids
        self.undoing.emit(task_ids[-1])
        if self._made[-1].is_pick:
            self.forget(task_ids[0])
            await self._context.backend.contests.undo_pick(task_ids[0])
            return
        for task_id in reversed(task_ids):
            await self._requests.withdraw(task_id)
        tasks = await self._context.backend.tasks.many(task_ids[::-1])
        landed = [task for task in tasks if task.landing is Landing.MERGED]
        revertable = [task for task in landed if Action.REVERT in task.actions]
        for task_id in set(task_ids) - {task.id for task in revertable}:
            self.forget(task_id)
        for task in tasks:
            if task.landing is Landing.DISCARDED:
                self._requests.bring_back(task)
        if revertable:
            projects = filter(None, (self._context.cached.project(task.project_id) for task in revertable))
            self._requests.revert(revertable, ", ".join(dict.fromkeys(one.base_branch for one in projects)))
        elif landed:
            require_allowed(landed[0], Action.REVERT)  # says why not
