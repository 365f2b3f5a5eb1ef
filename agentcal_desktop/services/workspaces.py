"""Where a task works: a worktree of its project, or a scratch folder."""

from contextlib import suppress
from pathlib import Path

from agentcal_desktop.domain.naming import BRANCH_PREFIX, first_line, workspace_name
from agentcal_desktop.domain.states import Phase
from agentcal_desktop.home import Home
from agentcal_desktop.services.logs import Logs
from agentcal_desktop.services.projects import Projects
from agentcal_desktop.services.task_reader import TaskReader
from agentcal_desktop.services.worktrees import Parent, Worktree, Worktrees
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

    def tree(self, task: TaskRow) -> Worktree | None:
        """None for a task that works in a scratch folder."""
        if not (task.project_id and task.worktree_path and task.branch):
            return None
        project = self._projects.get(task.project_id)
        return Worktree(task.id, project, Path(task.worktree_path), task.branch, task.copied_files or ())

    def exists(self, task: TaskRow) -> bool:
        tree = self.tree(task)
        return task.workspace_ready and (tree.is_whole if tree else Path(task.worktree_path or "").is_dir())

    async def prepare(self, task: TaskRow) -> None:
        """Makes the folder, or makes it again if it went. The task is then in its setup phase."""
        if not task.workspace_ready:
            task = self._name(task.id)
        tree, found = self.tree(task), {}
        if tree is None:
            Path(task.worktree_path or "").mkdir(parents=True, exist_ok=True)
        else:
            if task.workspace_ready:
                await self.worktrees.check_out(
                    tree, task.head_commit or task.base_commit or tree.project.base_branch
                )
                notes = ["The worktree was missing or damaged, and has been made again from its branch."]
            else:
                found["base_commit"], notes = await self.worktrees.cut(tree, self._parents(task))
            copied = await self.worktrees.copy_files(tree)
            for note in notes:
                self._logs.note(task.id, note, "warn")
        with self._store.write() as transaction:
            row = transaction.task(task.id).sqlmodel_update(found)
            row.workspace_ready, row.phase, row.copied_files = True, Phase.SETUP, copied if tree else None

    async def commit(self, task: TaskRow) -> dict[str, str]:
        """Commits what the agent left, and gives the task's fields that this changes."""
        if (tree := self.tree(task)) is None:
            return {}
        branch, head = await self.worktrees.commit(tree, first_line(task.title))
        return {"branch": branch, "head_commit": head}

    async def remove_if_safe(self, task: TaskRow) -> None:
        if tree := self.tree(task):
            await self.worktrees.remove_if_safe(tree)
        elif task.worktree_path:
            with suppress(OSError):
                Path(task.worktree_path).rmdir()  # only if it is empty

    def _name(self, task_id: str) -> TaskRow:
        with self._store.write() as transaction:
            row = transaction.task(task_id)
            folder = self._home.worktrees if row.project_id else self._home.scratch
            if not (row.worktree_path and Path(row.worktree_path).parent == folder):
                name = workspace_name(row.title, row.id)
                row.worktree_path = str(folder / name)
                row.branch = f"{BRANCH_PREFIX}/{name}" if row.project_id else None
        return row

    def _parents(self, task: TaskRow) -> list[Parent]:
        """The nearest ancestors that have code in this project."""
        reader, parents = TaskReader(self._store), []
        ids = list(reader.get(task.id).depends_on)
        with self._store.read() as session:
            for parent_id in ids:
                parent = session.get_one(TaskRow, parent_id)
                if parent.project_id == task.project_id:
                    parents.append(Parent(parent.title, parent.branch, parent.head_commit))
                else:
                    ids += [further for further in reader.get(parent_id).depends_on if further not in ids]
        return parents
