"""A task's changes: reading them, commenting on them, and merging them."""

from contextlib import suppress
from dataclasses import fields, replace

from agentcal_desktop.domain.diffs import (
    ChangedFile,
    Diff,
    FileDiff,
    MergeCheck,
    MergeConflict,
    MergeMethod,
    Overlap,
    Patch,
)
from agentcal_desktop.domain.errors import Conflict, NotFound, Refusal
from agentcal_desktop.domain.landing import Landing
from agentcal_desktop.domain.records import ENGINE, PERSON, Caller, Task
from agentcal_desktop.domain.states import Status, TaskKind
from agentcal_desktop.services.checkouts.worktree import Worktree
from agentcal_desktop.services.checks.verdicts import failure_message
from agentcal_desktop.services.delivery import reading, showing
from agentcal_desktop.services.delivery.chain import DELIVERED, Chain, end_of, is_delivered
from agentcal_desktop.services.delivery.inputs import CommentsInput, LineComment, MergeInput
from agentcal_desktop.services.delivery.marks import bring_up_to_date, note_carried, unmerge_reopened
from agentcal_desktop.services.feature import Feature
from agentcal_desktop.services.git import Git
from agentcal_desktop.services.merge_queue.merging import Edits
from agentcal_desktop.services.messages import add_message
from agentcal_desktop.services.prompts import fenced, template
from agentcal_desktop.services.starts import with_tips
from agentcal_desktop.services.task_edits import give_work
from agentcal_desktop.store.tables import TaskRow
from agentcal_desktop.store.transaction import children

_LONGEST_QUOTE = 500
_HAS_LEFT = "The task was merged, but its work is no longer in the base branch. Bring it back first."


class Changes(Feature):
    def hook_in(self) -> None:
        self.store.before_task_events.append(unmerge_reopened)

    async def diff(self, task_id: str) -> Diff:
        """For finished work, what a merge would change now. Until then, its own work, committed or not."""
        task, diff = self.row(task_id), Diff()
        if task.base_commit and (tree := self.engine.workspaces.tree(task)):
            git = self._git(tree)
            if is_delivered(task) and task.kind != TaskKind.STAGE and not task.merged_at:
                diff = await showing.to_land(await self.chain(task), task)
            else:
                merge = await showing.landed(git, task) if task.merged_at else None
                sandbox = (
                    None if _is_done(task) else await self.engine.workspaces.worktrees.looking_into(tree)
                )
                diff = merge or await showing.so_far(git, task, tree, sandbox)
        with self.store.read() as session:
            stages = [
                one for one in children(session, task_id) if one.kind == TaskKind.STAGE and one.left_out
            ]
        trees = filter(None, map(self.engine.workspaces.tree, [task, *stages]))
        left_out = {one.path: one for tree in reversed(list(trees)) for one in showing.left_out_of(tree)}
        return replace(diff, left_out=list(left_out.values()))

    async def hunks(self, task_id: str, diff: Diff, file: ChangedFile) -> FileDiff:
        """One file of a diff, as it was when that was listed."""
        return await reading.file_diff(self._reader(task_id), diff, file)

    async def file(self, task_id: str, path: str) -> FileDiff:
        diff = await self.diff(task_id)
        if file := next((file for file in diff.files if file.path == path), None):
            return await self.hunks(task_id, diff, file)
        raise NotFound("The task has not changed a file at this path.")

    async def patch(self, task_id: str) -> Patch:
        diff, text, truncated = await self.diff(task_id), "", False
        if diff.files:
            text, truncated = await reading.patch_text(self._reader(task_id), diff, reading.LONGEST_PATCH)
        listing = {field.name: getattr(diff, field.name) for field in fields(Diff)}
        return Patch(**listing, patch=text, truncated=truncated)

    def send_comments(self, task_id: str, given: CommentsInput, caller: Caller = PERSON) -> Task:
        """As one follow-up."""
        in_order = sorted(given.comments, key=lambda comment: (comment.path, comment.line or 0))
        parts = [template("line_comments"), given.message.strip(), *map(_worded, in_order)]
        return self.engine.tasks.revise(task_id, "\n\n".join(filter(None, parts)), caller)

    async def check_merge(self, task_id: str) -> MergeCheck:
        """Changes nothing, runs no check, and asks no forge."""
        task, into = self.row(task_id), None
        if await self.has_left_base(task):
            return MergeCheck(possible=False, reason=_HAS_LEFT, has_left=True)
        try:
            self.mergeable(task_id)
            chain = await self.chain(task)
            into, work = chain.project.base_branch, await chain.work_of(task)
            if work.undecided:
                raise Conflict(work.obstacle)
            if task.status == Status.PR_OPEN:
                return self.engine.pull_requests.check_merge(task_id)
            if work.obstacle:
                raise Conflict(work.obstacle)
            steps = await chain.steps(chain.base, work.pieces)
            if (last := steps[-1]).conflicts:
                if last.piece.task_id == task_id:
                    raise MergeConflict(into, last.conflicts)
                raise Conflict(
                    f'It builds on "{last.piece.title}", which conflicts with {into}. Resolve that first.'
                )
            edits = await Edits.of(chain.git, into)
            if files := await edits.overlap(chain.base.commit, last.after.commit):
                raise Overlap(str(edits.checkout), files)
        except Refusal as refusal:
            return MergeCheck(
                possible=False,
                into=into,
                reason=str(refusal),
                conflicts=refusal.files if isinstance(refusal, MergeConflict) else [],
                overlap=refusal.files if isinstance(refusal, Overlap) else [],
            )
        return MergeCheck(possible=True, into=into)

    async def merge(
        self, task_id: str, method: MergeMethod | None = None, caller: Caller = PERSON, **options: object
    ) -> Task:
        """Through the merge queue, or by its pull request. Takes the fields of `MergeInput`. A repeat is harmless."""
        caller.require_trust("Merging")
        given, task = MergeInput.parse({"method": method} | options), self.row(task_id)
        if task.status == Status.PR_OPEN:
            await self.engine.pull_requests.merge(task_id, given, caller)
        elif task.landing != Landing.MERGED:
            await self.engine.merge_queue.merge(task_id, given, caller)
        elif await self.has_left_base(task):
            raise Conflict(_HAS_LEFT)
        return self.engine.tasks.get(task_id)

    async def resolve_conflict(self, task_id: str, caller: Caller = PERSON) -> Task:
        """Merges in what the task has to go with, and has its agent mend what conflicts or fails."""
        task, carried = self.mergeable(task_id), list[dict[str, str]]()
        if task.status == Status.PR_OPEN:
            commit = await self.engine.pull_requests.fetch_target(task_id)
        else:
            commit, carried = await self._foundation(task)
        with self.store.write(caller) as transaction:
            self.mergeable(task_id)
            row = transaction.task(task_id)
            if caller == ENGINE:
                row.note(landing_rounds=row.detail("landing_rounds", 0) + 1)
            else:
                give_work(transaction, row)
            if row.landing == Landing.CHECK_FAILED and row.landing_reason:
                text = f"{template('check_failed_merged')}\n\n{failure_message(row.landing_reason, row.left_out)}"
                add_message(transaction, row, text, "check")
            row.base_tips, row.carried = (
                with_tips(row.base_tips, commit),
                [*(row.carried or ()), *carried] or None,
            )
            bring_up_to_date(transaction, row, [commit])
        return transaction.snapshot(row)

    async def decide_carried(self, task_id: str, keep: bool | None, caller: Caller = PERSON) -> Task:
        """About parents that were deleted or discarded, or have failed. If none is undecided, it changes the last."""
        caller.require_trust("Deciding what lands")
        task = self.mergeable(task_id)
        work = await (await self.chain(task)).work_of(task)
        if not (parent_ids := [one.task_id for one in work.undecided] or task.detail("decided")):
            raise Conflict("The task carries no work that awaits a decision.")
        with self.store.write(caller) as transaction:
            transaction.task(task_id).note(decided=parent_ids)
            for piece in work.pieces:
                if transaction.session.get(TaskRow, piece.task_id):
                    note_carried(transaction.task(piece.task_id), parent_ids, kept=keep)
        if task.status == Status.PR_OPEN:
            await self.engine.pull_requests.refresh(task_id)
        else:
            await self.engine.merge_queue.get(task.project_id or "")
        return self.engine.tasks.get(task_id)

    def row(self, task_id: str) -> TaskRow:
        with self.store.read() as session:
            if row := session.get(TaskRow, task_id):
                return row
        raise NotFound(f"There is no task with the id {task_id}.")

    def tree(self, task: TaskRow) -> Worktree:
        if task.kind == TaskKind.SWARM or (tree := self.engine.workspaces.tree(task)) is None:
            raise Conflict("AgentCal has made no branch for this task.")
        return tree

    def mergeable(self, task_id: str) -> TaskRow:
        self.tree(task := self.row(task_id))
        if task.landing in (Landing.REVERTED, Landing.DISCARDED):
            raise Conflict(f"The task was {task.landing}. Bring it back first.")
        if task.merged_at:
            raise Conflict("The task is merged already.")
        if task.kind == TaskKind.STAGE:
            raise Conflict("This is a stage. Its work is merged with its pipeline.")
        if task.status != Status.PR_OPEN and (task.archived_from or task.status) != Status.COMPLETED:
            raise Conflict(f"The task is {task.status}. Only work that has passed all its phases is merged.")
        return task

    async def has_left_base(self, task: TaskRow) -> bool:
        """By a reset, say. A base that was only rebased has lost the merge, but not the work."""
        if task.landing != Landing.MERGED or task.pr_number or not (merge := task.detail("merge_commit")):
            return False
        with suppress(Refusal):
            chain = await self.chain(task)
            if not (task.landed and await chain.git.contains(chain.base.commit, merge)):
                own = (await chain.work_of(task)).pieces[-1]
                return not (await chain.steps(chain.base, [own]))[0].is_empty
        return False

    async def chain(self, task: TaskRow) -> Chain:
        tree, remote = self.tree(task), (task.archived_from or task.status) == Status.PR_OPEN
        return await Chain.read(self.store, self._git(tree), tree.project, remote)

    async def _foundation(self, task: TaskRow) -> tuple[str, list[dict[str, str]]]:
        """The base with all that lands before the task, and those of its parts that the task did not carry yet."""
        chain = await self.chain(task)
        work = await chain.work_of(task)
        if work.obstacle:
            raise Conflict(work.obstacle)
        *parents, own = work.pieces
        pieces = {piece.task_id: piece for piece in parents}
        with self.store.read() as session:
            partners = [session.get(TaskRow, one) for one in task.detail("partners", ())]
        for partner in (one for one in partners if one and is_delivered(one) and not one.merged_at):
            if task.id not in (theirs := await chain.work_of(partner)).commits and not theirs.obstacle:
                pieces |= {piece.task_id: piece for piece in theirs.pieces}
        steps = await chain.steps(chain.base, pieces.values())
        if steps and steps[-1].conflicts:
            raise Conflict(
                f'It builds on "{steps[-1].piece.title}", which has a conflict of its own. Resolve that first.'
            )
        added = [
            {"task_id": piece.task_id, "title": piece.title, "commit": piece.head}
            for piece in pieces.values()
            if piece not in parents
        ]
        return await chain.for_merging(end_of(chain.base, steps), own), added

    def _git(self, tree: Worktree) -> Git:
        return Git.of(tree.project, self.engine.environment)

    def _reader(self, task_id: str) -> Git:
        git = self._git(tree := self.tree(task := self.row(task_id)))
        return git if _is_done(task) else reading.with_objects_of(git, tree)


def _is_done(task: TaskRow) -> bool:
    return (task.archived_from or task.status) in DELIVERED


def _worded(comment: LineComment) -> str:
    place = comment.path if comment.line is None else f"{comment.path}:{comment.line}"
    heading = f"{place} (a line that you removed)" if comment.side == "old" else place
    code = comment.code.strip() and fenced(comment.code[:_LONGEST_QUOTE])
    return "\n".join(filter(None, [heading, code, comment.text]))
