"""The deliver phase: pushes, then opens the pull request or adopts an existing one. Safe to repeat."""

from collections.abc import Awaitable, Callable
from datetime import timedelta

from agentcal_desktop.domain.forges import Unavailable
from agentcal_desktop.domain.naming import first_line
from agentcal_desktop.domain.retries import retry_pause
from agentcal_desktop.domain.states import EndReason, Status
from agentcal_desktop.domain.text import Text
from agentcal_desktop.runner.text import clip
from agentcal_desktop.services.core import Core
from agentcal_desktop.services.features.forges.remote import Push
from agentcal_desktop.services.features.forges.replies import Pull
from agentcal_desktop.services.features.forges.service import Forges, Link
from agentcal_desktop.services.features.landing.marks import bring_up_to_date, mark_merged
from agentcal_desktop.services.features.pull_requests import descriptions, pre_push, pulls, stacks, vetting
from agentcal_desktop.services.tasks.prompts import quoted, template
from agentcal_desktop.services.tasks.transitions import deliver, fail, send_back_or_fail
from agentcal_desktop.store.pull_request_tables import PullRow
from agentcal_desktop.store.tables import TaskRow
from agentcal_desktop.store.task_details import PullRequestDetails

_LONGEST_TITLE = 250
_SHORTEST_WAIT = timedelta(seconds=1)


class Opener:
    def __init__(self, core: Core, forges: Forges, refresh: Callable[[str], Awaitable[object]]) -> None:
        self._core = core
        self._store = core.store
        self._forges = forges
        self._refresh = refresh

    async def deliver(self, task: TaskRow) -> None:
        try:
            await self._deliver(task)
        except Unavailable as outage:
            self._wait(task.id, outage)

    async def _deliver(self, task: TaskRow) -> None:
        workspaces, known = self._core.workspaces, pulls.stored(self._store, task.id)
        branch, head = task.branch or "", task.head_commit or ""
        if head == task.base_commit and known.state != "open":
            return self._complete(task.id)
        link = await self._forges.link(workspaces.project(task))
        repository, remote, git = link.repository, link.remote, link.remote.git
        if known.state == "open" and known.number:
            pull: Pull | None = await repository.pull(known.number)
        else:
            pull = await repository.find(branch, known.ended)
        if pull and pull.state != "open":
            return await self._ended_meanwhile(task, known, link, pull)
        for parent in stacks.unmerged_below(self._store, workspaces, task):
            await self._refresh(parent.task_id)  # the parent may just have merged, and lost its branch
        below = stacks.unmerged_below(self._store, workspaces, task)
        stack = await stacks.work_out(link, task, known, below, head)
        if pull is None and await git.knowing_rewrites.contains(stack.tip, head):
            return self._complete(task.id)

        theirs = await remote.tip(branch)
        is_ours = theirs in (None, head) or (theirs == known.head and not known.shared)
        is_missing = not (is_ours or await git.knowing_rewrites.contains(head, theirs or ""))
        shared = known.shared or is_missing or (not is_ours and known.head is not None)
        strays = await vetting.strays(*await vetting.work_of(self._core, git, task), head, stack)
        if is_missing or strays or await stacks.repeats_rewritten_work(git, head, stack):
            with self._store.write() as transaction, pulls.changing(transaction, task.id) as (row, kept):
                kept.head, kept.shared = theirs, shared
                if is_missing:
                    bring_up_to_date(transaction, row, stacks.others_commits(row, kept))
                else:
                    stacks.restack(transaction, row, kept, stack, strays)
            return None

        push = Push(head, branch, replacing=theirs) if theirs != head else None
        if push and not self._is_interrupted(task.id) and (said := await self._objection(task, link, push)):
            return self._send_back(task.id, said)
        if self._is_interrupted(task.id):
            return None
        if pull and push:
            await repository.leave_queue(pull)  # a queued branch takes no push
        if pull and stack.target not in (pull.target, known.target):
            # Retarget before the push, so that CI runs against the new base.
            await repository.retarget(pull.number, stack.target)
        if push:
            await remote.push(push)
        pull = pull or await self._open(task, link, stack)
        with self._store.write() as transaction, pulls.changing(transaction, task.id) as (row, kept):
            if (kept.number, kept.head) != (pull.number, head):
                kept.head_at, kept.checks, kept.conflicts = transaction.now, [], []
                kept.blocked, kept.queued_head = False, None
                row.ci_status = "pending" if kept.has_ci else None
            pulls.take_on(row, kept, pull)
            kept.head, kept.shared, kept.asked = head, shared, []
            kept.target, kept.stacked_on, kept.parents_seen = stack.target, stack.on, stack.seen
            row.releases_dependents = False
            PullRequestDetails.of(row).outages = 0
            deliver(transaction, row, Status.PR_OPEN)
        return None

    async def _objection(self, task: TaskRow, link: Link, push: Push) -> str | None:
        workspaces = self._core.workspaces
        tree = workspaces.tree(task)
        checkout = await workspaces.folders.inside(tree) if tree and tree.is_whole else link.remote.git
        return await pre_push.objection(link.remote, push, checkout)

    def _send_back(self, task_id: str, objection: str) -> None:
        refused = Text("The pre-push hook refused the push.\n{objection}", objection=objection)
        self._core.logs.note(task_id, refused, "warn")
        text = template("push_refused").format(output=quoted(objection, "the pre-push hook"))
        with self._store.write() as transaction:
            if not (row := transaction.task(task_id)).kill_requested:
                send_back_or_fail(transaction, row, text, "hook", refused)

    async def _open(self, task: TaskRow, link: Link, stack: stacks.Stack) -> Pull:
        repository, upstream = link.repository, link.upstream
        # Read the template from the base branch: agents wrote this branch, and any branch that it is stacked
        # on.
        form = await descriptions.template_in(upstream.git, stack.base, repository.template_folders)
        title, body = clip(first_line(task.title), _LONGEST_TITLE - 20), descriptions.body(task, form)
        return await repository.open(
            task.branch or "", stack.target, title, body, upstream.project.draft_pull_requests
        )

    async def _ended_meanwhile(self, task: TaskRow, known: PullRow, link: Link, pull: Pull) -> None:
        commit = await pulls.fetch_merge(link.upstream, pull, known.head) if pull.state == "merged" else None
        has_all = await link.remote.git.knowing_rewrites.contains(
            commit or pull.head or "", task.head_commit or ""
        )
        with self._store.write() as transaction, pulls.changing(transaction, task.id) as (row, kept):
            pulls.take_on(row, kept, pull)
            if pull.state == "closed":
                fail(transaction, row, pulls.CLOSED, EndReason.PULL_REQUEST_CLOSED)
            elif has_all and deliver(transaction, row):
                mark_merged(transaction, row, commit)
            else:  # what has been added since gets a pull request of its own
                row.pr_url = row.pr_number = row.ci_status = None

    def _complete(self, task_id: str) -> None:
        with self._store.write() as transaction:
            is_done = deliver(transaction, transaction.task(task_id))
        if is_done:
            self._core.logs.note(task_id, "There is nothing new to merge, so no pull request was opened.")

    def _is_interrupted(self, task_id: str) -> bool:
        with self._store.read() as session:
            return session.get_one(TaskRow, task_id).kill_requested

    def _wait(self, task_id: str, outage: Unavailable) -> None:
        """Requeues the task during an outage: there it holds no slot, outlives a restart, and spends no retry."""
        with self._store.write() as transaction:
            row = transaction.task(task_id)
            if row.kill_requested:
                return
            details = PullRequestDetails.of(row)
            pause = retry_pause(self._core.settings.config.retry_backoff_seconds, details.outages)
            transaction.move(row, Status.QUEUED)
            row.retry_at = outage.until or transaction.now + max(pause, _SHORTEST_WAIT)
            row.pr_stale = bool(row.pr_url)
            details.outages += 1
        self._core.logs.note(task_id, f"The pull request has to wait. {outage}", "warn")
