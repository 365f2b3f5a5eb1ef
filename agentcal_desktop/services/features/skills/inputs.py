"""Which skill to look at, and which to install."""

from typing import Annotated

from pydantic import Field, StringConstraints

from agentcal_desktop.services.support.inputs import Id, Input, PathText


class SkillSource(Input):
    source: PathText = Field(description="A folder, or the address of a git repository.")
    commit: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_./@-]{0,199}$")] | None = (
        Field(
            None,
            description="Or a branch or tag, which the preview pins to its commit. Left out: the latest.",
        )
    )
    folder: PathText | None = Field(None, description="Inside a repository that has several skills.")


class SkillInstall(Input):
    preview_id: Id
