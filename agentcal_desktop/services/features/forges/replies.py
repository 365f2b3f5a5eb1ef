"""The parts of a forge's replies that are used. GitHub and Gitea name most of them alike."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from agentcal_desktop.domain.forges import PullState

Sha = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{40,64}$")]
StrOrEmpty = Annotated[str, BeforeValidator(lambda text: text or "")]


class Reply(BaseModel):
    model_config = ConfigDict(defer_build=True)


class User(Reply):
    login: str


class Fork(Reply):
    id: int
    full_name: str
    owner: str = Field(validation_alias=AliasPath("owner", "login"))


class Pull(Reply):
    number: int
    node_id: StrOrEmpty = ""  # GitHub's, for GraphQL
    html_url: str
    open_or_closed: str = Field(validation_alias="state")
    merged_at: str | None = None
    merge_commit_sha: Annotated[Sha | None, BeforeValidator(lambda sha: sha or None)] = None
    mergeable: bool | None = None  # Gitea also says false of a draft, and while it checks
    mergeable_state: StrOrEmpty = ""  # GitHub: the state under the branch's rules
    draft: bool = False
    head: Annotated[Sha | None, BeforeValidator(lambda sha: sha or None)] = Field(
        None, validation_alias=AliasPath("head", "sha")
    )
    branch: str = Field(validation_alias=AliasPath("head", "ref"))
    label: StrOrEmpty = Field("", validation_alias=AliasPath("head", "label"))
    target: str = Field(validation_alias=AliasPath("base", "ref"))
    source_id: int | None = Field(None, validation_alias=AliasPath("head", "repo", "id"))
    repository_id: int = Field(validation_alias=AliasPath("base", "repo", "id"))

    @property
    def state(self) -> PullState:
        return "merged" if self.merged_at else "open" if self.open_or_closed == "open" else "closed"


class Standing(Reply):
    """A pull request, as GitHub's GraphQL API shows it."""

    has_queue: bool = Field(validation_alias=AliasPath("node", "isMergeQueueEnabled"))
    is_queued: bool = Field(validation_alias=AliasPath("node", "isInMergeQueue"))
    review_decision: StrOrEmpty = Field(validation_alias=AliasPath("node", "reviewDecision"))


class CommitStatus(Reply):
    context: StrOrEmpty
    state: str = Field(validation_alias=AliasChoices("state", "status"))
    description: StrOrEmpty = ""
    target_url: str | None = None


class CheckRun(Reply):
    id: int
    name: str
    conclusion: str | None
    html_url: str | None = None
    suite_id: int | None = Field(None, validation_alias=AliasPath("check_suite", "id"))
    app: StrOrEmpty = Field("", validation_alias=AliasPath("app", "slug"))
    title: StrOrEmpty = Field("", validation_alias=AliasPath("output", "title"))
    summary: StrOrEmpty = Field("", validation_alias=AliasPath("output", "summary"))
    text: StrOrEmpty = Field("", validation_alias=AliasPath("output", "text"))


class WorkflowRun(Reply):
    id: int
    workflow_id: int
    check_suite_id: int | None = None
    name: StrOrEmpty = ""
    path: StrOrEmpty = ""
    event: str
    status: str | None
    conclusion: str | None
    html_url: str

    @property
    def series(self) -> tuple[int, str]:
        """The key that a run shares with the earlier runs that it supersedes."""
        return self.workflow_id, self.event


class Job(Reply):
    id: int
    html_url: StrOrEmpty = ""


class Review(Reply):
    id: int
    node_id: StrOrEmpty = ""
    author: StrOrEmpty = Field("", validation_alias=AliasPath("user", "login"))
    state: str
    body: StrOrEmpty = ""
    dismissed: bool = False  # GitHub changes the state instead
    official: bool = False  # Gitea: its author may write, or is named as a reviewer in a branch rule

    @property
    def asks_for_changes(self) -> bool:
        return self.state in ("CHANGES_REQUESTED", "REQUEST_CHANGES")

    @property
    def is_comment(self) -> bool:
        return self.state in ("COMMENTED", "COMMENT")

    def is_by(self, logins: Sequence[str]) -> bool:
        """Whether one of the logins is the author, with or without the `[bot]` that GitHub's pages leave out."""
        author = self.author.casefold()
        return any(login.casefold() in (author, author.removesuffix("[bot]")) for login in logins)


class Reviewer(Reply):
    may_push: bool = Field(validation_alias=AliasPath("node", "authorCanPushToRepository"))


class ReviewComment(Reply):
    path: str
    body: StrOrEmpty
    diff_hunk: StrOrEmpty = ""  # ends with the line that the comment is on


class Permission(Reply):
    permission: str
