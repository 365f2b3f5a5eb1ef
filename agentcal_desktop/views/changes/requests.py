"""What the person asks about a task's work. A request outlives the panel, and its answer finds them anywhere."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from agentcal_desktop.domain.diffs import Diff, MergeMethod
from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.states import Status
from agentcal_desktop.services.features.landing.inputs import RevertInput
from agentcal_desktop.services.features.pull_requests.vetting import FailsMerged
from agentcal_desktop.views.changes.wording import titles_text
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.task_state import BLOCKED
from agentcal_desktop.views.widgets.dialogs import confirm
from agentcal_desktop.views.words import short_title


class Request(Enum):
    MERGE = auto()
    FORCE = auto()
    REVERT = auto()
    BRIEF = auto()  # any that waits for no check


@dataclass(frozen=True, slots=True)
class Refused:
    text: str
    about: tuple[object, ...]  # it holds while `_circumstances` stay the same
    fails_check: bool = False


def _circumstances(task: Task, diff: Diff) -> tuple[object, ...]:
    return task.status, task.completed_at, task.merged_at, diff.base


class Requests(QObject):
    changed = Signal()
    work_changed = Signal()  # the task on the screen no longer holds what was shown

    def __init__(self, context: Context, parent: QWidget, is_on_screen: Callable[[str], bool]) -> None:
        super().__init__(parent)
        self._context, self._engine, self._widget = context, context.engine, parent
        self._is_on_screen = is_on_screen
        self.pending: dict[str, Request] = {}
        self._refused: dict[str, Refused] = {}

    def refusal(self, task: Task, diff: Diff | None) -> Refused | None:
        refused = self._refused.get(task.id)
        return refused if refused and refused.about == _circumstances(task, diff or Diff()) else None

    def merge(self, task: Task, method: MergeMethod | None, shown: Diff, force: bool = False) -> None:
        work = partial(self._engine.changes.merge, task.id, method, commits=shown.commits, force=force)
        self._begin(task, Request.FORCE if force else Request.MERGE, work, shown)

    def force(self, task: Task, shown: Diff, branch: str) -> None:
        text = self.tr(
            "“{title}” goes into {branch} although the project's check has not passed on the result. "
            "This may leave {branch} broken."
        )
        confirm(
            self._widget,
            self.tr("Merge without the check?"),
            text.format(title=short_title(task.title), branch=branch),
            self.tr("Merge without the check"),
            partial(self.merge, task, None, shown, force=True),
        )

    def hand_over(self, task: Task) -> None:
        self._begin(task, Request.BRIEF, partial(self._engine.changes.resolve_conflict, task.id))

    def decide(self, task: Task, keep: bool | None) -> None:
        async def undo() -> None:
            self.decide(task, None)

        async def work() -> None:
            await self._engine.changes.decide_carried(task.id, keep)
            if keep is not None:
                text = (
                    self.tr("That work will land too") if keep else self.tr("That work will be left behind")
                )
                self._context.toast(text, undo=undo)

        self._begin(task, Request.BRIEF, work)

    def cancel(self, task: Task) -> None:
        with suppress(Refusal):  # it has ended meanwhile, which the card is about to show
            self._engine.merge_queue.cancel(task.id)

    def check_again(self, task: Task, run_failed_checks: bool) -> None:
        async def work() -> None:
            if run_failed_checks:
                await self._engine.merge_queue.check_again(task.project_id or "")
            if task.status is Status.PR_OPEN:
                await self._engine.pull_requests.refresh(task.id)

        self._refused.pop(task.id, None)
        self._context.launch(work()).add_done_callback(lambda _: self._announce())

    def revert(self, task: Task, branch: str) -> None:
        text = self.tr("A new commit on {branch} undoes “{title}”. You can bring the work back afterwards.")
        work = partial(self._engine.merge_queue.revert, task.id, RevertInput())
        confirm(
            self._widget,
            self.tr("Revert this task?"),
            text.format(title=short_title(task.title), branch=branch),
            self.tr("Revert"),
            partial(self._begin, task, Request.REVERT, work),
        )

    def discard(self, task: Task) -> None:
        """It can be undone, so it asks only when other tasks are affected."""

        async def undo() -> None:
            self.bring_back(task)

        async def work() -> None:
            await self._engine.discards.discard(task.id)
            text = self.tr("The work of “{title}” was discarded").format(title=short_title(task.title))
            self._context.toast(text, undo=undo)

        begin = partial(self._begin, task, Request.BRIEF, work)
        if not (dependents := self._engine.discards.dependents(task.id)):
            return begin()
        text = self.tr(
            "Its branch and worktree are removed; its history and log stay.\n\n"
            "Built on this work: {titles}. For each, you will be asked to keep or drop what it carries."
        ).format(titles=titles_text([one.title for one in dependents], most=10))
        confirm(self._widget, self.tr("Discard this work?"), text, self.tr("Discard"), begin)
        return None

    def bring_back(self, task: Task) -> None:
        self._begin(task, Request.BRIEF, partial(self._engine.discards.bring_back, task.id))

    def _begin(
        self, task: Task, request: Request, work: Callable[[], Awaitable[object]], shown: Diff | None = None
    ) -> None:
        if task.id not in self.pending:
            self.pending[task.id] = request
            self._refused.pop(task.id, None)
            self._context.launch(self._run(task, request, work, shown))
            self._announce()

    async def _run(
        self, task: Task, request: Request, work: Callable[[], Awaitable[object]], shown: Diff | None
    ) -> None:
        try:
            await work()
        except Refusal as refusal:
            await self._note_refusal(task, refusal, shown)
        else:
            if request is not Request.BRIEF and isValid(self) and not self._is_on_screen(task.id):
                self._tell_success(task, request)
        finally:
            del self.pending[task.id]
            self._announce()

    def _tell_success(self, task: Task, request: Request) -> None:
        if request is Request.REVERT:
            text = self.tr("“{title}” was reverted")
        elif any(now.merged_at for now in self._engine.tasks.many([task.id])):
            text = self.tr("“{title}” was merged")
        else:
            text = self.tr("“{title}” waits in the git host's merge queue")
        self._context.toast(text.format(title=short_title(task.title)))

    async def _note_refusal(self, task: Task, refusal: Refusal, shown: Diff | None) -> None:
        diff, text = Diff(), str(refusal)
        with suppress(Refusal):
            diff = await self._engine.changes.diff(task.id)
        now = next(iter(self._engine.tasks.many([task.id])), None)
        if now is None or not isValid(self):
            raise refusal
        has_changed = shown is not None and not diff.commits.items() <= shown.commits.items()
        is_on_screen = self._is_on_screen(task.id)
        if has_changed:
            text = self.tr(
                "Not merged: the work changed after it was shown. Read the changes as they are now, then merge."
            )
        # The task's own reason is kept up to date by the engine, which a copy would not be.
        if not (now.landing in BLOCKED and now.landing_reason == text):
            self._refused[task.id] = Refused(
                text, _circumstances(now, diff), isinstance(refusal, FailsMerged)
            )
        if not is_on_screen:
            sentence = translated(text).partition("\n")[0]
            self._context.error_raised.emit(
                self.tr("“{title}”: {reason}").format(title=short_title(task.title), reason=sentence)
            )
        elif has_changed:
            self.work_changed.emit()

    def _announce(self) -> None:
        if isValid(self):
            self.changed.emit()
