"""A task's changes: reading them, commenting on them, and merging them."""

from dataclasses import fields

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
from agentcal_desktop.domain.naming import first_line
from agentcal_desktop.domain.records import PERSON, Caller, Task
from agentcal_desktop.domain.states import Status, TaskKind
from agentcal_desktop.services.delivery import merging, reading
from agentcal_desktop.services.delivery.inputs import CommentsInput, LineComment, MergeInput
from agentcal_desktop.services.delivery.marks import bring_up_to_date, mark_merged, unmerge_reopened
from agentcal_desktop.services.feature import Feature
from agentcal_desktop.services.git import Git
from agentcal_desktop.services.prompts import fenced, template
from agentcal_desktop.services.task_edits import give_work
from agentcal_desktop.services.worktrees import Worktree
from agentcal_desktop.store.tables import TaskRow

_ALL_COMMITTED = (Status.COMPLETED, Status.PR_OPEN)
_LONGEST_QUOTE = 500


class Changes(Feature):
    def hook_in(self) -> None:
        self.store.before_task_events.append(unmerge_reopened)

    async def diff(self, task_id: str) -> Diff:
        """The changed files. Until the task is delivered, uncommitted work counts too."""
        task = self._row(task_id)
        if not (task.base_commit and (tree := self.engine.workspaces.tree(task))):
            return Diff()
        git = self._git(tree)
        head = await self._head(task, tree)
        if tree.is_whole and (task.archived_from or task.status) not in _ALL_COMMITTED:
            try:
                files = await reading.snapshot(git, tree)
            except (Conflict, OSError):  # a file went as it was read; the commits can still be shown
                files = None
            if files not in (None, (await git("rev-parse", f"{head}^{{tree}}")).text):
                return await reading.compare(git, task.base_commit, files or head, uncommitted=True)
        return await reading.compare(git, task.base_commit, head, uncommitted=False)

    async def hunks(self, task_id: str, diff: Diff, file: ChangedFile) -> FileDiff:
        """One file of a diff, as it was when that was listed."""
        return await reading.file_diff(self._git(self._tree(self._row(task_id))), diff, file)

    async def file(self, task_id: str, path: str) -> FileDiff:
        diff = await self.diff(task_id)
        if file := next((file for file in diff.files if file.path == path), None):
            return await self.hunks(task_id, diff, file)
        raise NotFound("The task has not changed a file at this path.")

    async def patch(self, task_id: str) -> Patch:
        diff, text, truncated = await self.diff(task_id), "", False
        if diff.files:
            git = self._git(self._tree(self._row(task_id)))
            text, truncated = await reading.patch_text(git, diff, reading.LONGEST_PATCH)
        listing = {field.name: getattr(diff, field.name) for field in fields(Diff)}
        return Patch(**listing, patch=text, truncated=truncated)

    def send_comments(self, task_id: str, given: CommentsInput, caller: Caller = PERSON) -> Task:
        """As one follow-up."""
        in_order = sorted(given.comments, key=lambda comment: (comment.path, comment.line or 0))
        parts = [template("line_comments"), given.message.strip(), *map(_worded, in_order)]
        return self.engine.tasks.revise(task_id, "\n\n".join(filter(None, parts)), caller)

    async def check_merge(self, task_id: str) -> MergeCheck:
        """Changes nothing, and asks no forge."""
        task, into = self._row(task_id), None
        try:
            tree = self._mergeable(task)
            into = tree.project.base_branch
            if task.status == Status.PR_OPEN:
                return self.engine.pull_requests.check_merge(task_id)
            await merging.prepare(self._git(tree), into, await self._head(task, tree))
        except Refusal as refusal:
            return MergeCheck(
                possible=False,
                into=into,
                reason=str(refusal),
                conflicts=refusal.files if isinstance(refusal, MergeConflict) else [],
                overlap=refusal.files if isinstance(refusal, Overlap) else [],
            )
        return MergeCheck(possible=True, into=into)

    async def merge(self, task_id: str, method: MergeMethod | None = None, caller: Caller = PERSON) -> Task:
        """Into the base branch, or by its pull request. A repeat is harmless."""
        caller.require_trust("Merging")
        task = self._row(task_id)
        if task.merged_at:
            return self.engine.tasks.get(task_id)
        tree = self._mergeable(task)
        method = MergeInput.parse({"method": method or tree.project.merge_method}).method or "merge"
        if task.status == Status.PR_OPEN:
            return await self.engine.pull_requests.merge(task_id, method, caller)
        git = self._git(tree)
        async with self.engine.workspaces.worktrees.lock(tree.project):
            head = await self._head(task, tree)
            prepared = await merging.prepare(git, tree.project.base_branch, head)
            commit = await merging.carry_out(git, prepared, method, first_line(task.title))
        with self.store.write(caller) as transaction:
            row = transaction.task(task_id)
            is_unchanged = row.completed_at == task.completed_at  # else it was revised meanwhile
            if is_unchanged and not row.merged_at:
                mark_merged(transaction, row, commit)
                row.head_commit, row.unseen = head, False
        return transaction.snapshot(row)

    async def resolve_conflict(self, task_id: str, caller: Caller = PERSON) -> Task:
        """Merges the latest base into the task's branch, and has its agent resolve what conflicts."""
        task = self._row(task_id)
        tree = self._mergeable(task)
        if task.status == Status.PR_OPEN:
            base: str | None = await self.engine.pull_requests.fetch_target(task_id)
        else:
            base = await self._git(tree).tip(tree.project.base_branch)
        if base is None:
            raise Conflict(f'The base branch "{tree.project.base_branch}" does not exist.')
        with self.store.write(caller) as transaction:
            row = transaction.task(task_id)
            self._mergeable(row)
            give_work(transaction, row)
            bring_up_to_date(transaction, row, [base])
        return transaction.snapshot(row)

    def _mergeable(self, task: TaskRow) -> Worktree:
        tree = self._tree(task)
        if task.merged_at:
            raise Conflict("The task is merged already.")
        if task.kind == TaskKind.STAGE:
            raise Conflict("This is a stage. Its work is merged with its pipeline.")
        if task.status != Status.PR_OPEN and (task.archived_from or task.status) != Status.COMPLETED:
            raise Conflict(f"The task is {task.status}. Only work that has passed all its phases is merged.")
        return tree

    def _row(self, task_id: str) -> TaskRow:
        with self.store.read() as session:
            if row := session.get(TaskRow, task_id):
                return row
        raise NotFound(f"There is no task with the id {task_id}.")

    def _tree(self, task: TaskRow) -> Worktree:
        if task.kind == TaskKind.SWARM or (tree := self.engine.workspaces.tree(task)) is None:
            raise Conflict("AgentCal has made no branch for this task.")
        return tree

    def _git(self, tree: Worktree) -> Git:
        self.engine.workspaces.worktrees.repository(tree)  # refuses one that has moved
        return self.engine.projects.git(tree.project)

    async def _head(self, task: TaskRow, tree: Worktree) -> str:
        git = self._git(tree)
        if head := await git.tip(tree.branch) or await git.commit_of(task.head_commit or tree.branch):
            return head
        raise Conflict(f"The branch {tree.branch} and its commits are no longer in {tree.project.path}.")


def _worded(comment: LineComment) -> str:
    place = comment.path if comment.line is None else f"{comment.path}:{comment.line}"
    heading = f"{place} (a line that you removed)" if comment.side == "old" else place
    code = comment.code.strip() and fenced(comment.code[:_LONGEST_QUOTE])
    return "\n".join(filter(None, [heading, code, comment.text]))
