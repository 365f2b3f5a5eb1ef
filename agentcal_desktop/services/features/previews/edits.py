"""What the person has changed in a task's worktree, and committing that to its branch."""

from dataclasses import replace

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.landing import LeftOutReason
from agentcal_desktop.domain.previews import FolderEdits
from agentcal_desktop.domain.records import Caller
from agentcal_desktop.domain.states import Status
from agentcal_desktop.services.checks.verdicts import written_by_checks
from agentcal_desktop.services.core import Core
from agentcal_desktop.services.execution.branch_edits import mark_edited
from agentcal_desktop.services.execution.starts import others_commits
from agentcal_desktop.services.git.checkouts import leftovers
from agentcal_desktop.services.git.checkouts.committing import Request
from agentcal_desktop.services.git.checkouts.worktree import Worktree
from agentcal_desktop.services.support.inputs import EditsInput
from agentcal_desktop.store.tables import TaskRow


async def read(core: Core, task: TaskRow, tree: Worktree) -> FolderEdits:
    if tree.is_private or not tree.is_whole:  # what is uncommitted there is the agent's unfinished work
        return FolderEdits()
    folders = core.workspaces.folders
    sorter = leftovers.Sorter(tree, check_writes=written_by_checks(core.store, tree.project.id))
    survey = await sorter.survey(git := await folders.inside(tree))
    while_running = {path for path, why in survey.left_out.items() if why is LeftOutReason.RUN}
    changed = await leftovers.status(git) if while_running else []
    since = f"{task.head_commit}..refs/heads/{tree.branch}"
    counted = await folders.repository(tree).attempt("rev-list", "--count", "--first-parent", since)
    return FolderEdits(
        files=sorted(path for path in survey.work if path not in tree.left_out),
        while_running=sorted(while_running),
        tracked=sorted({path for code, path in changed if code != "??"} & while_running),
        commits=0 if counted.code else int(counted.text),
        can_commit=task.status is Status.COMPLETED,
    )


async def left_by_merge(core: Core, task: TaskRow, tree: Worktree) -> FolderEdits:
    """Without an edit the worktree goes, and what changed while the app ran is kept among the left-out files."""
    edits = await read(core, task, tree)
    return (
        replace(edits, commits=0, can_commit=False, kept_in=str(tree.path)) if edits.files else FolderEdits()
    )


async def commit(core: Core, task: TaskRow, tree: Worktree, given: EditsInput, caller: Caller) -> None:
    if task.status is not Status.COMPLETED or tree.is_private:
        raise Conflict("Edits can be committed only to a completed task. Its agent's next turn commits them.")
    old = await core.workspaces.folders.repository(tree).tip(tree.branch)
    leftovers.count_as_work(tree, given.also)
    request = Request(
        message=given.message,
        check_writes=written_by_checks(core.store, tree.project.id),
        foundations=others_commits(task),
        leave_out_refused_edits=False,
    )
    committed = await core.workspaces.folders.commit(tree, request)
    with core.store.write(caller) as transaction:
        row = transaction.task(task.id)
        row.left_out = committed.left_out or None
        if committed.head != row.head_commit:
            row.head_commit = committed.head
            mark_edited(row, old or "")
