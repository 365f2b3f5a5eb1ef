"""Where a task works: a worktree of its project, or a scratch folder."""

import asyncio
import shutil
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.domain.naming import BRANCH_PREFIX, first_line, workspace_name
from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.domain.records import Project, Task
from agentcal_desktop.domain.states import CHORES, Phase, TaskKind
from agentcal_desktop.home import Home
from agentcal_desktop.services.courses import Course
from agentcal_desktop.services.logs import Logs
from agentcal_desktop.services.messages import add_message
from agentcal_desktop.services.projects import Projects
from agentcal_desktop.services.prompts import template
from agentcal_desktop.services.task_reader import TaskReader
from agentcal_desktop.services.worktrees import Parent, Worktree, Worktrees, base_tip
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.tables import TaskRow


class Workspaces:
    def __init__(
        self, store: Store, home: Home, projects: Projects, worktrees: Worktrees, logs: Logs
    ) -> None:
        self._store = store
        self._home = home
        self._projects = projects
        self._logs = logs
        self.worktrees = worktrees
        self._removals: dict[str, asyncio.Event] = {}
        # Pull requests set this. It is called before a worktree of such a project is cut.
        self.fetch_base: Callable[[Project], Awaitable[object]] | None = None

    def project(self, task: TaskRow) -> Project:
        return self._projects.get(task.project_id or "")

    def tree(self, task: TaskRow) -> Worktree | None:
        """None for a task that has no branch: a chore, or one that works in a scratch folder."""
        if not (task.project_id and task.worktree_path and task.branch):
            return None
        project = self._projects.get(task.project_id)
        return Worktree(task.id, project, Path(task.worktree_path), task.branch, task.copied_files or ())

    def exists(self, task: TaskRow) -> bool:
        if task.id in self._removals:
            return False
        tree = self.tree(task)
        return task.workspace_ready and (tree.is_whole if tree else Path(task.worktree_path or "").is_dir())

    async def prepare(self, task: TaskRow, course: Course) -> None:
        """Makes the folder, or makes it again if it went. The task is then in its setup phase."""
        if removal := self._removals.get(task.id):
            await removal.wait()
        if not task.workspace_ready:
            task = self._name(task.id)
        tree, folder = self.tree(task), Path(task.worktree_path or "")
        found: dict[str, Any] = {}
        notes: list[str] = []
        if tree and task.workspace_ready:
            last = task.head_commit or task.base_commit
            kept = last and await self.worktrees.repository(tree).commit_of(last)  # git may have pruned it
            await self.worktrees.check_out(tree, kept or tree.project.base_branch)
            notes = ["The worktree was cleaned up or damaged, and has been made again from its branch."]
        elif tree:
            await self._fetch_base(tree)
            cut = await self.worktrees.cut(tree, self._parents(task), course.resolves_conflicts)
            found, notes = (
                {"base_commit": course.base or cut.commit, "to_merge": cut.conflicting or None},
                cut.notes,
            )
        elif task.project_id:
            project = self.project(task)
            commit = task.detail("commit") or f"refs/heads/{project.base_branch}"
            await self.worktrees.check_out_to_read(Worktree(task.id, project, folder, ""), commit)
        else:
            folder.mkdir(parents=True, exist_ok=True)
        copied = await self.worktrees.copy_files(tree) if tree else None
        for note in notes:
            self._logs.note(task.id, note, "warn")
        with self._store.write() as transaction:
            row = transaction.task(task.id).sqlmodel_update(found)
            row.workspace_ready, row.phase, row.copied_files = True, Phase.SETUP, copied

    async def take_in(self, task: TaskRow, course: Course) -> None:
        """Merges the commits in `to_merge`. A conflict is left in the worktree, for the agent."""
        if (tree := self.tree(task)) is None:
            return
        for commit in task.to_merge or ():
            restacks = commit == task.detail("rebase_onto")
            if (files := await self.worktrees.take_in(tree, commit, restacks)) is None:
                return  # an earlier conflict is still open
            git = self.worktrees.repository(tree).knowing_rewrites
            in_base = await git.contains(await base_tip(git, tree.project) or commit, commit)
            is_own_work = not in_base and (bool(course.base) or commit == task.detail("pushed_by_others"))
            is_new_base = restacks or (
                not is_own_work and await git.contains(commit, task.base_commit or commit)
            )
            with self._store.write() as transaction:
                row = transaction.task(task.id)
                row.to_merge = [other for other in row.to_merge or () if other != commit] or None
                row.base_commit = commit if is_new_base else row.base_commit
                if restacks:
                    row.note(rebase_onto=None)
                if files:
                    add_message(
                        transaction, row, template("conflict").format(files=", ".join(files)), "merge"
                    )

    async def commit(self, task: TaskRow, artifacts: Sequence[str] = ()) -> dict[str, str]:
        """Commits what the agent left, and gives the task's fields that this changes."""
        if (tree := self.tree(task)) is None:
            return {}
        branch, head = await self.worktrees.commit(tree, first_line(task.title), artifacts)
        return {"branch": branch, "head_commit": head}

    async def discard_chore(self, task: TaskRow) -> None:
        """A chore only reads, so its folder holds nobody's work."""
        if (
            task.worktree_path
            and (folder := Path(task.worktree_path)).is_relative_to(self._home.root)
            and folder.exists()
        ):
            with suppress(Refusal):
                if task.project_id:
                    await self.worktrees.remove_folder(Worktree(task.id, self.project(task), folder, ""))
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

    async def remove_if_safe(self, task: TaskRow, kept_in: str | None = None) -> None:
        """A task that is opened again meanwhile waits for this, and then makes its folder anew."""
        if task.id in self._removals:
            return
        removal = self._removals[task.id] = asyncio.Event()
        try:
            if tree := self.tree(task):
                await self.worktrees.remove_if_safe(tree, kept_in)
            elif task.worktree_path:
                with suppress(OSError):
                    Path(task.worktree_path).rmdir()  # only if it is empty
        finally:
            del self._removals[task.id]
            removal.set()

    def code_parents(self, task: TaskRow) -> list[Task]:
        """The nearest dependencies that have code in this project."""
        return self._with_code(task, list(TaskReader(self._store).get(task.id).depends_on))

    async def _fetch_base(self, tree: Worktree) -> None:
        if self.fetch_base and tree.project.delivery == "pull_request":
            try:
                await self.fetch_base(tree.project)
            except Refusal as refusal:
                self._logs.note(tree.task_id, f"Starts from the base as last fetched. {refusal}", "warn")

    def _name(self, task_id: str) -> TaskRow:
        with self._store.write() as transaction:
            row = transaction.task(task_id)
            folder = self._home.worktrees if row.project_id else self._home.scratch
            if not (row.worktree_path and Path(row.worktree_path).parent == folder):
                name = workspace_name(row.title, row.id)
                row.worktree_path = str(folder / name)
                row.branch = f"{BRANCH_PREFIX}/{name}" if row.project_id and row.kind not in CHORES else None
        return row

    def _parents(self, task: TaskRow) -> list[Parent]:
        reader = TaskReader(self._store)
        ids = list(reader.get(task.id).depends_on)
        if task.kind == TaskKind.PIPELINE:
            stages = [
                one for one in reader.matching(TaskQuery(parent_id=task.id)) if one.kind is TaskKind.STAGE
            ]
            followed = {parent_id for stage in stages for parent_id in stage.depends_on}
            ids = [stage.id for stage in stages if stage.id not in followed]
        elif task.kind == TaskKind.STAGE and task.parent_id and not ids:
            ids = list(reader.get(task.parent_id).depends_on)
        with self._store.read() as session:
            rows = [session.get_one(TaskRow, parent.id) for parent in self._with_code(task, ids)]
        return [
            Parent(
                row.title,
                row.branch,
                row.head_commit,
                merge_commit=row.detail("merge_commit") if row.merged_at else None,
                has_open_pull_request=bool(row.pr_number and not row.merged_at),
            )
            for row in rows
        ]

    def _with_code(self, task: TaskRow, ids: list[str]) -> list[Task]:
        reader, parents = TaskReader(self._store), []
        for parent_id in ids:
            parent = reader.get(parent_id)
            if parent.project_id == task.project_id and parent.kind not in CHORES:
                parents.append(parent)
            else:
                ids += [further for further in parent.depends_on if further not in ids]
        return parents
