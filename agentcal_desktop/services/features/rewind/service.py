"""Lists a task's checkpoints, and takes the task back to one."""

from collections.abc import Sequence
from contextlib import suppress

from sqlmodel import Session, col, select

from agentcal_desktop.domain.actions import Action, require_allowed
from agentcal_desktop.domain.errors import Conflict, NotFound, Refusal
from agentcal_desktop.domain.events import RunUpdated
from agentcal_desktop.domain.narration import turn_numbers
from agentcal_desktop.domain.phases import Trigger
from agentcal_desktop.domain.records import PERSON, Caller, Checkpoint, Task
from agentcal_desktop.domain.states import Phase
from agentcal_desktop.services.core import Core, Feature
from agentcal_desktop.services.execution.checkpoints import add_checkpoint, checkpoint_ref, turns_so_far
from agentcal_desktop.services.execution.conversations import continuation
from agentcal_desktop.services.features.landing.service import Landings
from agentcal_desktop.services.features.merge_queue.service import MergeQueues
from agentcal_desktop.services.features.rewind.inputs import RewindInput
from agentcal_desktop.services.git.checkouts import readiness
from agentcal_desktop.services.git.checkouts.snapshots import Snapshot
from agentcal_desktop.services.inbox.service import withdraw_items
from agentcal_desktop.services.tasks.edits import authorize_assignment
from agentcal_desktop.services.tasks.messages import add_message, give_up_on_messages
from agentcal_desktop.services.tasks.transitions import reopen
from agentcal_desktop.store.pull_request_tables import PullRow
from agentcal_desktop.store.snapshots import run_record
from agentcal_desktop.store.tables import CheckpointRow, RunRow, TaskRow
from agentcal_desktop.store.task_details import (
    AttemptDetails,
    BranchDetails,
    LandingDetails,
    QuestionDetails,
    RewindDetails,
)
from agentcal_desktop.store.transaction import Transaction


class Rewinds(Feature):
    def __init__(self, core: Core, landings: Landings, merge_queue: MergeQueues) -> None:
        super().__init__(core)
        self._landings = landings
        self._merge_queue = merge_queue

    def checkpoints(self, task_id: str) -> list[Checkpoint]:
        """Lists the checkpoints since the task was last merged, the oldest first."""
        task = self._landings.row(task_id)
        with self.store.read() as session:
            rows, runs = _rows(session, task_id), _runs(session, task_id)
            turns = turns_so_far(session, task_id)
        current, numbers = RewindDetails.of(task).checkpoint, _turn_numbers(runs)
        return [
            Checkpoint(
                run_number=row.number,
                last_turn=max(row.turns, default=0),
                turn=numbers.get(max(row.turns, default=0), 0),
                commit=row.snapshot["commit"],
                created_at=row.created_at,
                is_current=row.number == current,
                is_abandoned=row.number != current and (row.number < 0 or not set(row.turns) <= set(turns)),
                can_fork=not row.turns
                or bool(continuation(task, runs, task.agent_id, row.turns).conversation_id),
            )
            for row in rows
            if row.merge_commit == BranchDetails.of(task).merge_commit
        ]

    async def rewind(self, task_id: str, given: RewindInput, caller: Caller = PERSON) -> Task:
        """Saves the present state, sets the task to the checkpoint, and queues it to go on from there."""
        caller.require_trust("Rewinding")
        core, message = self.core, given.message if given.message and given.message.strip() else None
        async with core.branch_edits.locked(task_id):
            self._target(task := self._landings.row(task_id), given.run_number, message)
            tree = await core.workspaces.for_editing(task)
            if not tree.is_private:
                await readiness.require_idle_on_branch(await core.workspaces.folders.inside(tree), tree)
            await core.checkpoints.take(task)
            with self.store.read() as session:
                rows = _rows(session, task_id)
            spare = min(0, *(row.number for row in rows)) - 1
            present = await core.workspaces.folders.snapshot(tree, checkpoint_ref(task_id, spare))
            with self.store.write(caller) as transaction:
                target = self._target(task := transaction.task(task_id), given.run_number, message)
                if not _is_saved(transaction.session, task_id, rows, present):
                    add_checkpoint(transaction, task, spare, present)
                _go_back(transaction, task, target)
                _go_on(transaction, task, message)
                shown = _turn_numbers(_runs(transaction.session, task_id)).get(target.number, target.number)
            core.logs.note(task_id, f"Rewound to checkpoint {shown}.")
            with suppress(Refusal):  # the task's first step tries again, and fails the task with the reason
                await core.checkpoints.finish_rewind(task, present)
        return core.tasks.get(task_id)

    def _target(self, task: TaskRow, number: int, message: str | None) -> CheckpointRow:
        require_allowed(task, Action.REWIND)
        if self._merge_queue.queued_with(task.id):
            raise Conflict("The task is being merged.")
        with self.store.read() as session:
            target, pull = session.get(CheckpointRow, (task.id, number)), session.get(PullRow, task.id)
            is_old = any(
                run.predates_upgrade and run.number >= number >= 0 for run in _runs(session, task.id)
            )
        if target is None and is_old:
            raise NotFound(
                "The task has no checkpoint {number}: turns from before the upgrade have no checkpoints.",
                number=number,
            )
        if target is None:
            raise NotFound("The task has no checkpoint {number}.", number=number)
        if target.merge_commit != BranchDetails.of(task).merge_commit:
            raise Conflict("The task has been merged since that checkpoint, so it cannot go back there.")
        if pull and pull.shared:
            raise Conflict("Someone else has pushed to its branch, and a rewind would undo their work.")
        if pull and pull.state == "open" and not (target.turns or message):
            raise Conflict("That would leave its pull request empty. Write a message, or close it first.")
        return target


def _rows(session: Session, task_id: str) -> list[CheckpointRow]:
    rows = select(CheckpointRow).filter_by(task_id=task_id)
    return list(session.exec(rows.order_by(col(CheckpointRow.created_at))))


def _runs(session: Session, task_id: str) -> list[RunRow]:
    return list(session.exec(select(RunRow).filter_by(task_id=task_id).order_by(col(RunRow.number))))


def _turn_numbers(runs: Sequence[RunRow]) -> dict[int, int]:
    return turn_numbers((run.number, run.purpose) for run in runs)


def _is_saved(session: Session, task_id: str, rows: Sequence[CheckpointRow], present: Snapshot) -> bool:
    turns = turns_so_far(session, task_id)
    return any(row.turns == turns and present.is_within(Snapshot(**row.snapshot)) for row in rows)


def _go_back(transaction: Transaction, task: TaskRow, target: CheckpointRow) -> None:
    """Makes the task's record say what it said at the checkpoint. The files follow afterwards."""
    runs, snapshot = _runs(transaction.session, task.id), Snapshot(**target.snapshot)
    is_abandoned = False
    for run in runs:  # a check or a set-up goes with the turn before it
        is_abandoned = run.number not in target.turns if run.agent_id else is_abandoned
        if run.is_abandoned != is_abandoned:
            run.is_abandoned = is_abandoned
            transaction.emit(RunUpdated(run_record(run)), task.id)
    task.result = next((run.result for run in reversed(runs) if run.result and not run.is_abandoned), None)
    # What has become of a parent since, and what the person decided about it, still holds.
    since = {entry["task_id"]: entry for entry in task.carried or ()}
    task.sqlmodel_update(target.task_fields)
    task.carried = [
        entry | since.get(entry["task_id"], {}) | {"commit": entry["commit"]} for entry in task.carried or ()
    ] or None
    task.head_commit, task.left_out, task.to_merge = snapshot.vetted, snapshot.left_out or None, None
    task.reviews = task.checks_passed = task.check_confined = None
    branch, rewind, question = BranchDetails.of(task), RewindDetails.of(task), QuestionDetails.of(task)
    branch.rebase_onto = branch.foreign = None
    rewind.checkpoint = rewind.rewinding_to = target.number
    question.judged_run, question.judged_commit = max((run.number for run in runs), default=0), snapshot.head


def _go_on(transaction: Transaction, task: TaskRow, message: str | None) -> None:
    authorize_assignment(transaction, task)
    give_up_on_messages(transaction, task, sent_before=transaction.now)
    withdraw_items(transaction, task.id)
    reopen(transaction, task)
    if task.phase == Phase.DELIVER:  # only the delivery had failed, but this is other work
        transaction.advance(task, Trigger.RESUMED)
    attempt = AttemptDetails.of(task)
    attempt.without_agent = attempt.told_of_hook = BranchDetails.of(task).only_merging = message is None
    LandingDetails.of(task).is_edited = True
    if message:
        add_message(transaction, task, message)
