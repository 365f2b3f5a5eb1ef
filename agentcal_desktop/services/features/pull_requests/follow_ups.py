"""Sends a pull request's problems to its agent, once per cause and up to a limit, and then to the person."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass

from agentcal_desktop.domain.diffs import named
from agentcal_desktop.domain.forges import Check
from agentcal_desktop.domain.states import ItemKind, Status
from agentcal_desktop.domain.text import Text, joined
from agentcal_desktop.runner.text import clip
from agentcal_desktop.services.features.forges.replies import Review
from agentcal_desktop.services.features.forges.repositories import Repository
from agentcal_desktop.services.features.landing.marks import bring_up_to_date, queue_commits
from agentcal_desktop.services.features.pull_requests import pulls, stacks
from agentcal_desktop.services.inbox.service import open_item, withdraw_items
from agentcal_desktop.services.tasks.prompts import quoted, template
from agentcal_desktop.services.tasks.transitions import send_back
from agentcal_desktop.store.pull_request_tables import PullRow
from agentcal_desktop.store.tables import InboxRow, TaskRow
from agentcal_desktop.store.transaction import Transaction

_AUTHOR = "pull_request"
_TRY_AGAIN, _DISMISS = "retry", "dismiss"
_MOST_LOGS = 4
_LONGEST_QUOTE = 60_000
_CONTEXT_LINES = 4


@dataclass(frozen=True)
class FollowUp:
    cause: str
    summary: str  # for the person
    text: str = ""  # for the agent
    to_merge: str | None = None


async def failing_ci(
    repository: Repository, head: str, checks: Sequence[Check], asked: Collection[str]
) -> FollowUp:
    failing = [check for check in checks if check.state == "failing"]
    names = sorted({check.name for check in failing})
    cause, summary = f"ci:{head}:{','.join(names)}", Text("CI fails: {names}.", names=named(names))
    if cause in asked:
        return FollowUp(cause, summary)
    reports = []
    for position, check in enumerate(failing):
        log = await repository.log_tail(check) if position < _MOST_LOGS else ""
        parts = (f"{check.name} failed.", check.url, check.summary, log and f"The end of its log:\n{log}")
        reports.append("\n".join(filter(None, parts)))
    report = quoted(clip("\n\n".join(reports), _LONGEST_QUOTE), "the pull request's CI")
    return FollowUp(cause, summary, template("ci_failed").format(report=report))


async def unanswered(
    repository: Repository, row: PullRow, reviews: Sequence[Review], bots: Sequence[str]
) -> list[FollowUp]:
    found = []
    for review in reviews:
        if (cause := _open_cause(row, review, bots)) is None:
            continue
        if cause in row.asked:
            found.append(FollowUp(cause, ""))
        elif follow_up := await _review(repository, row.number or 0, review, cause):
            found.append(follow_up)
    return found


def _open_cause(row: PullRow, review: Review, bots: Sequence[str]) -> str | None:
    """Gives the key of the follow-up that a review still calls for, or None once it is dealt with."""
    name = f"review:{review.id}"
    # One follow-up is enough: a request for changes keeps blocking the merge by itself, and a bot comments on
    # every push, even to say that all is well.
    if review.asks_for_changes or review.is_by(bots):
        return None if name in row.sent else name
    # A person's comment stays open until there is a new commit, or AgentCal's user dismisses it.
    cause = f"{name}@{row.head}"
    closing = [*row.dismissed, *(sent for sent in row.sent if sent != cause)]
    return None if any(one.startswith(f"{name}@") for one in closing) else cause


async def _review(repository: Repository, number: int, review: Review, cause: str) -> FollowUp | None:
    """Builds the follow-up for a review. None for an empty comment."""
    comments = await repository.comments(number, review)
    if review.is_comment and not (comments or review.body.strip()):
        return None
    summary = (
        Text("{author} has commented.", author=review.author)
        if review.is_comment
        else Text("{author} requests changes.", author=review.author)
    )
    parts = [summary, review.body]
    for comment in comments:
        parts.append(
            "\n".join(
                [f"On {comment.path}:", *comment.diff_hunk.splitlines()[-_CONTEXT_LINES:], comment.body]
            )
        )
    said = quoted(clip("\n\n".join(filter(None, parts)), _LONGEST_QUOTE), "a review of the pull request")
    wording = template("review_commented" if review.is_comment else "changes_requested")
    return FollowUp(cause, summary, wording.format(review=said))


def conflict(head: str, target: str, tip: str, files: list[str]) -> FollowUp:
    return FollowUp(
        f"conflict:{head}",
        Text("It conflicts with {target} in {files}.", target=target, files=named(files)),
        to_merge=tip,
    )


def take_up(
    transaction: Transaction, task: TaskRow, row: PullRow, follow_ups: list[FollowUp], bound: int
) -> None:
    if not follow_ups:
        return withdraw_items(transaction, task.id, ItemKind.PULL_REQUEST)
    if not (new := [follow_up for follow_up in follow_ups if follow_up.cause not in row.asked]):
        return None
    fresh = [follow_up for follow_up in new if follow_up.cause not in row.sent]
    if fresh and row.follow_ups < bound:
        return _send(transaction, task, row, fresh)
    headline = (
        Text(
            "Pull request #{number} is not ready, after {count} of {most} follow-ups.",
            number=row.number,
            count=row.follow_ups,
            most=bound,
        )
        if fresh
        else Text("Pull request #{number} is not ready, and the agent changed nothing.", number=row.number)
    )
    item = InboxRow(
        kind=ItemKind.PULL_REQUEST,
        task_id=task.id,
        text=joined("\n", [headline, *(one.summary for one in new)]),
        options=[_TRY_AGAIN, _DISMISS],
        data={"url": row.url, "troubles": [asdict(follow_up) for follow_up in new]},
    )
    row.asked = [*row.asked, *(follow_up.cause for follow_up in new)]
    return open_item(transaction, item)


def decide(transaction: Transaction, item: InboxRow) -> None:
    follow_ups = [FollowUp(**follow_up) for follow_up in item.data["troubles"]]
    with pulls.changing(transaction, item.task_id or "") as (task, row):
        if item.answer == _TRY_AGAIN:
            row.follow_ups = 0
            _send(transaction, task, row, follow_ups, item.comment)
        else:
            causes = [follow_up.cause for follow_up in follow_ups]
            row.sent, row.dismissed = [*row.sent, *causes], [*row.dismissed, *causes]


def _send(
    transaction: Transaction,
    task: TaskRow,
    row: PullRow,
    follow_ups: list[FollowUp],
    comment: str | None = None,
) -> None:
    causes = [follow_up.cause for follow_up in follow_ups]
    is_repeat = any(cause in row.sent for cause in causes)  # only the person can ask for a repeat
    row.sent, row.follow_ups = [*row.sent, *causes], row.follow_ups + 1
    commits = [*stacks.others_commits(task, row), *(one.to_merge for one in follow_ups if one.to_merge)]
    if task.status == Status.PR_OPEN:
        withdraw_items(transaction, task.id, ItemKind.PULL_REQUEST)
    if text := "\n\n".join(filter(None, [*(follow_up.text for follow_up in follow_ups), comment])):
        send_back(transaction, task, text, _AUTHOR, cause=None if is_repeat else " ".join(causes))
        queue_commits(task, commits)
    else:
        bring_up_to_date(transaction, task, commits)
