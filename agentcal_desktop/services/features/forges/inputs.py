"""What callers send about a forge."""

from typing import Annotated

from pydantic import BeforeValidator, Field, StringConstraints

from agentcal_desktop.domain.forges import Forge, ForgeKind
from agentcal_desktop.services.support.inputs import ANY_CASE, Input

_FORGEJO = BeforeValidator(lambda kind: "gitea" if kind == "forgejo" else kind)
_TRIMMED = BeforeValidator(lambda text: text.strip() if isinstance(text, str) else text)


class ForgeInput(Input):
    record = Forge

    kind: Annotated[ForgeKind, _FORGEJO, ANY_CASE] = Field("github", description="Forgejo counts as gitea.")
    api_url: Annotated[str, StringConstraints(min_length=1, max_length=1000), _TRIMMED] = Field(
        "github.com", description="The site's own address will do."
    )
    token: Annotated[str, StringConstraints(pattern=r"^[!-~]*$", max_length=4000), _TRIMMED] | None = Field(
        None, description="Never sent back. Empty or null: none, so `gh auth token` is asked for GitHub."
    )
