"""The words that swarms' registries use, by meaning. All are in lower case, without `_`, `-` or spaces."""

from typing import TypeVar

from agentcal_desktop.domain.records import CiStatus, Review
from agentcal_desktop.domain.states import Priority, Status

_T = TypeVar("_T")


def _by_word(meanings: dict[_T, str]) -> dict[str, _T]:
    return {word: meaning for meaning, words in meanings.items() for word in words.split()}


# Where a registry keeps its records. When two lists name one task, the earlier list is right.
MAIN_LISTS = ("tasks", "agents", "activetasks", "active", "running", "queue", "queued", "pending")
SIDE_LISTS = {
    "history": Status.COMPLETED,  # the status of a record that names none
    "recentcompletions": Status.COMPLETED,
    "completed": Status.COMPLETED,
    "completedtasks": Status.COMPLETED,
    "done": Status.COMPLETED,
    "failed": Status.FAILED,
    "failedtasks": Status.FAILED,
    "archive": Status.ARCHIVED,
    "archived": Status.ARCHIVED,
}
NOT_RECORDS = ("config", "settings", "defaults", "meta", "metadata", "stats", "schema")

# The keys under which a record may keep each field, the preferred key first.
ID = ("id", "taskid")
TITLE = ("title", "name", "description", "prompt", "task", "desc")
DESCRIPTION = ("prompt", "description", "task", "desc")
STATUS = ("status", "state")
AGENT = ("agent", "agenttype")
BRANCH = ("branch", "branchname")
SESSION = ("tmuxsession", "session", "sessionname", "tmux")
WORKTREE = ("worktree", "worktreepath", "worktreedir", "workdir")
REPOSITORY = ("repopath", "repo", "repository", "project")
LOG = ("logfile", "logpath", "log")
CREATED = ("createdat", "created")
STARTED = ("startedat", "started", "starttime", "spawnedat")
ENDED = ("completedat", "finishedat", "endedat", "failedat", "mergedat", "endtime")
UPDATED = ("updatedat", "lastupdated", "lastchecked")
PR_NUMBER = ("prnumber", "pr", "pullrequest")
PR_URL = ("prurl", "pr", "pullrequest", "pullrequesturl")
CI = ("cistatus", "ci", "cipassed")
RETRIES = ("retries", "retrycount")
ATTEMPTS = ("attempts", "attempt")
ERROR = ("error", "lasterror", "failurereason", "failreason", "blockedreason")
NOTE = ("result", "summary", "note", "notes")
DEPENDS_ON = ("dependson", "dependencies", "blockedby")

STATUSES = _by_word(
    {
        Status.QUEUED: "queued pending waiting",
        Status.RUNNING: "running active inprogress stuck restarting reviewing pushdone awaitingpr"
        " pausedratelimit",
        Status.PR_OPEN: "propen prcreated prready ready readyforreview reviewready readytomerge cifailed"
        " cipassed waitingchecks waitinghumanapprove reviewchangesrequested",
        Status.COMPLETED: "completed complete done merged prmerged success succeeded finished",
        Status.FAILED: "failed failedmaxattempts error killed cancelled canceled dead tmuxdied blocked"
        " abandoned timeout timedout crashed stopped",
        Status.ARCHIVED: "archived cleaned",
    }
)
KILLED = ("killed", "cancelled", "canceled", "stopped")
AGENTS = _by_word({"claude": "claude claudecode opus", "gemini": "gemini geminicli", "codex": "codex"})
PRIORITIES = _by_word(
    {
        Priority.LOW: "low",
        Priority.MEDIUM: "medium normal",
        Priority.HIGH: "high",
        Priority.URGENT: "urgent critical",
    }
)
# `false` is often only "not yet".
CI_STATES: dict[str, CiStatus] = _by_word(
    {
        "passing": "true passing passed pass success green",
        "failing": "failing failed fail failure error red",
        "pending": "false pending running inprogress queued",
    }
)
CI_OF_STATUS: dict[str, CiStatus] = {"cifailed": "failing", "cipassed": "passing", "waitingchecks": "pending"}
REVIEWERS = ("codex", "gemini", "claude")
REVIEW_STATES: dict[str, Review] = _by_word(
    {
        "approved": "true approved approve passed pass",
        "rejected": "rejected failed fail changesrequested requestchanges",
    }
)
