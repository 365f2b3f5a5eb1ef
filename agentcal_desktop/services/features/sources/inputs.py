"""What callers send about sources and notes."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, StringConstraints

from agentcal_desktop.domain.sources import Rule, Source, SourceKind
from agentcal_desktop.domain.text import Text
from agentcal_desktop.services.support.inputs import ANY_CASE, AgentType, Id, Input, LongText, Name, PathText

_SLUG = r"\.?[A-Za-z0-9_-][A-Za-z0-9_.-]*"


def _site(text: str) -> str:
    parts = urlsplit(text := text.strip())
    is_plain = text.isprintable() and not set(text) & set(" @?#\\")
    if not (is_plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
        raise ValueError(Text("must be an address such as https://example.com, without a login or a query"))
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def _token(text: str) -> str:
    if not (text.isascii() and text.strip().isprintable()):
        raise ValueError(Text("has characters that no token has; copy it again"))
    return text.strip()


Slug = Annotated[str, StringConstraints(max_length=200, pattern=f"^{_SLUG}$")]


class SourceInput(Input):
    record = Source

    project_id: Id = Field("", description="Left out: the default project.")
    kind: Annotated[SourceKind, Field(strict=False), ANY_CASE] = SourceKind.GITHUB
    enabled: bool = True
    interval_min: Annotated[int, Field(ge=1, le=10_080)] | None = Field(
        15, description="Null: on demand only."
    )
    rule: Annotated[Rule, Field(strict=False), ANY_CASE] = Rule.ASK
    agent_type: Annotated[AgentType, ANY_CASE] | None = None
    url: Annotated[PathText, AfterValidator(_site)] | None = None
    token: Annotated[str, StringConstraints(max_length=4000), AfterValidator(_token)] | None = Field(
        None, description="Never given back."
    )
    repository: Annotated[str, StringConstraints(max_length=200, pattern=f"^{_SLUG}/{_SLUG}$")] | None = None
    labels: list[Name] = Field([], max_length=20, description="An issue must have all of them.")
    organization: Slug | None = None
    project: Slug | None = Field(None, description="The slug of the project in Sentry.")
    min_events: int = Field(1, ge=1, le=1_000_000_000)
    folder: PathText | None = None


class NotesInput(Input):
    text: LongText
    name: Name | None = Field(None, description="Later notes of this name do not repeat its tasks.")
    project_id: Id | None = Field(None, description="Left out: the default project.")
    agent_id: Id | None = None
