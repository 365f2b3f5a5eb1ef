"""The parts of a forge's replies that are used. GitHub and Gitea name most of them alike."""

from typing import Annotated

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from agentcal_desktop.domain.forges import PullState

Sha = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{40,64}$")]
Text = Annotated[str, BeforeValidator(lambda text: text or "")]


class Reply(BaseModel):
    model_config = ConfigDict(defer_build=True)


class User(Reply):
    login: str


class Pull(Reply):
    number: int
    html_url: str
    open_or_closed: str = Field(validation_alias="state")
    merged_at: str | None = None
    merge_commit_sha: Annotated[Sha | None, BeforeValidator(lambda sha: sha or None)] = None
    mergeable: bool | None = None  # Gitea also says false of a draft, and while it checks
    draft: bool = False
    head: Annotated[Sha | None, BeforeValidator(lambda sha: sha or None)] = Field(
        None, validation_alias=AliasPath("head", "sha")
    )
    branch: str = Field(validation_alias=AliasPath("head", "ref"))
    label: Text = Field("", validation_alias=AliasPath("head", "label"))
    target: str = Field(validation_alias=AliasPath("base", "ref"))
    source_id: int | None = Field(None, validation_alias=AliasPath("head", "repo", "id"))
    repository_id: int = Field(validation_alias=AliasPath("base", "repo", "id"))

    @property
    def state(self) -> PullState:
        return "merged" if self.merged_at else "open" if self.open_or_closed == "open" else "closed"


class CommitStatus(Reply):
    context: Text
    state: str = Field(validation_alias=AliasChoices("state", "status"))
    description: Text = ""
    target_url: str | None = None


class CheckRun(Reply):
    id: int
    name: str
    conclusion: str | None
    html_url: str | None = None
    app: Text = Field("", validation_alias=AliasPath("app", "slug"))
    title: Text = Field("", validation_alias=AliasPath("output", "title"))
    summary: Text = Field("", validation_alias=AliasPath("output", "summary"))
    text: Text = Field("", validation_alias=AliasPath("output", "text"))


class Job(Reply):
    id: int
    html_url: Text = ""


class Review(Reply):
    id: int
    author: Text = Field("", validation_alias=AliasPath("user", "login"))
    state: str
    body: Text = ""
    dismissed: bool = False  # GitHub changes the state instead
    official: bool = False  # Gitea: its author may write, or is named as a reviewer in a branch rule


class ReviewComment(Reply):
    path: str
    body: Text
    diff_hunk: Text = ""  # it ends with the line in question


class Permission(Reply):
    permission: str
