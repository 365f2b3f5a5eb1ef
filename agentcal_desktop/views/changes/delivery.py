"""The last step of a finished task: landing its work, or putting it away."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QAbstractButton, QFrame
from shiboken6 import isValid

from agentcal_desktop.domain.diffs import Diff, MergeCheck, MergeMethod
from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.domain.landing import NOT_KEPT, Landing, MergeQueue
from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.states import Status
from agentcal_desktop.models.refresher import Refresher
from agentcal_desktop.views.changes.merge_all import MergeAll
from agentcal_desktop.views.changes.offers import Facts, Offer, present
from agentcal_desktop.views.changes.reader import Reader
from agentcal_desktop.views.changes.reasons import Reasons
from agentcal_desktop.views.changes.requests import Request, Requests
from agentcal_desktop.views.changes.tab import has_own_work
from agentcal_desktop.views.changes.watching import RepositoryWatch
from agentcal_desktop.views.changes.wording import ci_name, counts_text, left_out_text, titles_text
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.task_state import VERDICTS
from agentcal_desktop.views.web_address import web_address
from agentcal_desktop.views.widgets.buttons import Button, IconButton
from agentcal_desktop.views.widgets.labels import ElidedLabel, IconLabel, Pill, restyle
from agentcal_desktop.views.widgets.layouts import STRETCH, boxed, column, row
from agentcal_desktop.views.widgets.value import VALUE_INSET, Value


class DeliveryCard(QFrame):
    changes_requested = Signal()
    left_out_requested = Signal()

    def __init__(self, context: Context, diff_seen: Callable[[], Diff | None]) -> None:
        """`diff_seen` gives the diff that the person has been shown in full, if any."""
        super().__init__()
        self._context, self._diff_seen = context, diff_seen
        self._task: Task | None = None
        self._diff: Diff | None = None
        self._check: MergeCheck | None = None
        self._queue: MergeQueue | None = None
        self._offers = Offer.NOTHING
        self.requests, self._merge_all = Requests(context, self, self._is_showing), MergeAll(context, self)
        self._build()

        self._reader, self._refresher = Reader(context, self, self._read), Refresher(self, 100)
        self._refresher.due.connect(self._reader.ask)
        RepositoryWatch(context, self, self._refresher, lambda: self._task.project_id if self._task else None)
        for source in (self.requests, self._merge_all):
            source.changed.connect(self._redraw)
        self.requests.work_changed.connect(self.changes_requested)
        self.counts.clicked.connect(self.changes_requested)
        self.left_out.clicked.connect(self.left_out_requested)
        self.hide()

    def _build(self) -> None:
        theme, requests = self._context.theme, self.requests
        self._mark, self.heading = IconLabel(theme, "git-merge"), ElidedLabel(role="strong")
        self.ci, self.counts, self.left_out = (
            Pill(theme),
            Value(theme, self.tr("Show the changes")),
            Value(theme),
        )
        self.reasons, self.parents = Reasons(theme), ElidedLabel()
        self._open = IconButton(theme, "external-link", self.tr("Open the pull request"), size=26)
        self.merge_all, force = Value(theme), Value(theme)
        force.set(self.tr("Merge without the check…"), color="failed")
        again = IconButton(theme, "refresh-cw", self.tr("Check again"), size=26)
        discard = IconButton(theme, "trash-2", self.tr("Discard the work"), size=26)
        hand, revert = Button(self.tr("Hand to the agent"), "primary"), Button(self.tr("Revert…"))
        keep, drop = Button(self.tr("Keep")), Button(self.tr("Drop"))
        back, cancel = Button(self.tr("Bring back")), Button(self.tr("Cancel"))
        self._methods: dict[MergeMethod, Button] = {
            "rebase": Button(self.tr("Rebase")),
            "squash": Button(self.tr("Squash")),
            "merge": Button(self.tr("Merge")),
        }
        for button, tip in (
            (self._methods["rebase"], self.tr("Put the task's commits on top, with no merge commit")),
            (self._methods["squash"], self.tr("Add the work as one commit")),
            (self._methods["merge"], self.tr("Keep the task's commits, and add a merge commit")),
            (hand, self.tr("Merge in the latest work, and have the agent mend what conflicts or fails")),
            (keep, self.tr("That work lands with this task")),
            (drop, self.tr("Only this task's own work lands")),
        ):
            button.setToolTip(tip)
        self._controls: dict[QAbstractButton, Offer] = {}
        self._offer(
            again,
            Offer.LOOK_AGAIN,
            lambda task: requests.check_again(task, Offer.RUN_CHECKS_AGAIN in self._offers),
        )
        self._offer(discard, Offer.DISCARD, requests.discard)
        self._offer(hand, Offer.HAND_OVER, requests.hand_over)
        self._offer(keep, Offer.DECIDE, lambda task: requests.decide(task, keep=True))
        self._offer(drop, Offer.DECIDE, lambda task: requests.decide(task, keep=False))
        self._offer(revert, Offer.REVERT, lambda task: requests.revert(task, self._facts(task).branch))
        self._offer(back, Offer.BRING_BACK, requests.bring_back)
        self._offer(cancel, Offer.CANCEL, requests.cancel)
        self._offer(
            force, Offer.FORCE, lambda task: requests.force(task, self._shown(), self._facts(task).branch)
        )
        for method, button in self._methods.items():
            self._offer(button, Offer.MERGE, partial(self._merge, method))
        self._open.clicked.connect(self._open_pull_request)
        self.merge_all.clicked.connect(self._ask_to_merge_all)

        tools = row(again, self._open, discard, spacing=0)
        top = row(VALUE_INSET, self._mark, self.heading, STRETCH, self.ci, tools, spacing=6)
        top.addStrut(26)
        inset = (VALUE_INSET, 0, 0, 4)
        self._reasons_box = boxed(row(self.reasons, margins=inset))
        self._parents_box = boxed(row(self.parents, margins=inset))
        buttons = row(*self._methods.values(), hand, drop, keep, revert, back, cancel)
        self._actions = boxed(row(self.counts, self.left_out, STRETCH, buttons, spacing=0))
        self._more = boxed(row(self.merge_all, STRETCH, force, spacing=0))
        parts = (top, self._reasons_box, self._parents_box, self._actions, self._more)
        self.setLayout(column(*parts, spacing=4, margins=(6, 7, 10, 8)))

    def _offer(self, control: QAbstractButton, offer: Offer, act: Callable[[Task], None]) -> None:
        self._controls[control] = offer
        control.clicked.connect(lambda: act(self._task) if self._task else None)
        control.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # A refusal swaps the buttons, so the second half of a double click would press another one.
        return event.type() == QEvent.Type.MouseButtonDblClick

    def show_task(self, task: Task) -> None:
        before, self._task = self._task, task
        if before is None or _version(before) != _version(task):
            self._diff = self._check = self._queue = None
        is_finished = task.outcome is Status.COMPLETED or task.status is Status.PR_OPEN
        is_offered = (has_own_work(task) and is_finished) or task.landing is Landing.DISCARDED
        if is_offered:
            self._draw(task)
        self.setVisible(is_offered)
        self._refresher.soon()

    def _redraw(self) -> None:
        for task in self._context.engine.tasks.many([self._task.id] if self._task else []):
            self.show_task(task)

    def _is_showing(self, task_id: str) -> bool:
        return self.isVisible() and self._task is not None and self._task.id == task_id

    async def _read(self) -> None:
        if (task := self._task) is None:
            return
        engine, queue = self._context.engine, None
        with suppress(Refusal):  # its project was removed
            queue = await engine.merge_queue.get(task.project_id or "")
        try:
            diff, check = await engine.changes.diff(task.id), await engine.changes.check_merge(task.id)
        except Refusal as refusal:
            diff, check = None, MergeCheck(possible=False, reason=str(refusal))
        if isValid(self) and self._task and _version(self._task) == _version(task):
            self._diff, self._check, self._queue = diff, check, queue
            for now in engine.tasks.many([task.id]):
                self._draw(now)

    def _facts(self, task: Task) -> Facts:
        engine = self._context.engine
        pending = self.requests.pending.get(task.id)
        if (is_queued := engine.merge_queue.is_queued(task.id)) and pending is None:  # asked for elsewhere
            pending = Request.REVERT if task.merged_at else Request.MERGE
        return Facts(
            task=task,
            project=engine.projects.get(task.project_id or ""),
            diff=self._diff,
            check=self._check,
            pull=engine.pull_requests.get(task.id),
            problem=self._queue.problem if self._queue else None,
            has_partners=bool(
                self._queue and any(one.partners for one in self._queue.tasks if one.id == task.id)
            ),
            pending=pending,
            is_queued=is_queued,
            refused=self.requests.refusal(task, self._diff),
            # Only a merge that AgentCal made here can be undone: not the forge's, nor one made by hand.
            is_revertible=bool(task.merged_at and not task.pr_number and engine.landings.row(task.id).landed),
        )

    def _draw(self, task: Task) -> None:
        facts = self._facts(task)
        shown = present(facts)
        self._offers = shown.offers
        self.heading.setText(shown.heading)
        self._mark.set_icon(shown.icon, shown.tone)
        restyle(self, "tone", shown.tone)
        self._reasons_box.setVisible(self.reasons.show_reasons(shown.reasons))
        self._open.setVisible(web_address(task.pr_url) is not None)
        self.ci.setVisible(task.status is Status.PR_OPEN and task.ci_status is not None)
        if task.ci_status:
            self.ci.set(ci_name(task.ci_status), *VERDICTS[task.ci_status])
        self._draw_controls(facts)
        self._draw_contents(facts.diff or Diff())
        ready = self._ready_ids()
        self.merge_all.set(
            self.tr("Merge all {count} that are ready…").format(count=len(ready)), color="pr_open"
        )
        self.merge_all.setVisible(
            len(ready) > 1 and not facts.problem and task.project_id not in self._merge_all.pending
        )
        for box in (self._actions, self._more):
            box.setVisible(any(control.isVisibleTo(box) for control in box.findChildren(QAbstractButton)))

    def _draw_controls(self, facts: Facts) -> None:
        usual, is_second_choice = facts.project.merge_method, Offer.HAND_OVER in self._offers
        methods = {usual} if is_second_choice else {usual, "merge", "squash" if usual == "merge" else usual}
        unwanted = [button for method, button in self._methods.items() if method not in methods]
        for control, offer in self._controls.items():
            control.setVisible(offer in self._offers and control not in unwanted)
            is_unread = facts.diff is None and offer in Offer.MERGE | Offer.FORCE
            control.setEnabled(offer is Offer.CANCEL or (facts.pending is None and not is_unread))
        for method, button in self._methods.items():
            button.set_kind("primary" if method == usual and not is_second_choice else "plain")

    def _draw_contents(self, diff: Diff) -> None:
        self.counts.set(counts_text(diff), color="pr_open")
        self.counts.setVisible(bool(diff.files))
        self.left_out.set(left_out_text(len(diff.left_out)), color="pr_open")
        self.left_out.setVisible(any(one.reason not in NOT_KEPT for one in diff.left_out))
        first = [] if diff.undecided else list(diff.parents.values())
        self.parents.setText(self.tr("Lands first: {titles}").format(titles=titles_text(first, most=2)))
        self._parents_box.setVisible(bool(first))

    def _shown(self) -> Diff:
        """What a merge is held to: the diff that was read, or else the one that the card counts."""
        return self._diff_seen() or self._diff or Diff()

    def _merge(self, method: MergeMethod, task: Task) -> None:
        self.requests.merge(task, method, self._shown())

    def _ready_ids(self) -> list[str]:
        return [one.id for one in self._queue.tasks if one.landing is Landing.READY] if self._queue else []

    def _ask_to_merge_all(self) -> None:
        engine, ids = self._context.engine, self._ready_ids()
        tasks = {task.id: task for task in engine.tasks.many(ids) if task.landing is Landing.READY}
        if self._task and self._queue and tasks:
            project = engine.projects.get(self._task.project_id or "")
            listed = [tasks[task_id] for task_id in ids if task_id in tasks]
            self._merge_all.ask(project, listed, self._queue.commits | self._shown().commits)

    def _open_pull_request(self) -> None:
        if self._task and (url := web_address(self._task.pr_url)):
            QDesktopServices.openUrl(url)


def _version(task: Task) -> tuple[object, ...]:
    """What was read of one version says nothing of another."""
    return task.id, task.status, task.head_commit, task.merged_at, task.landing is Landing.DISCARDED
