"""What the person and agents send about memory."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from agentcal_desktop.domain.memory import LONGEST_ENTRY, MemoryEntry
from agentcal_desktop.services.support.inputs import ANY_CASE, Id, Input, Name

Scope = Annotated[Literal["project", "preference", "lesson"], ANY_CASE]
_NO_NUL = r"^[^\x00]*$"
_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, pattern=_NO_NUL)]


class MemoryChange(Input):
    record = MemoryEntry

    text: _Text = Field("", max_length=LONGEST_ENTRY)
    enabled: bool = True
    role: Name | None = Field(None, description="For a lesson that only this role should get.")


class MemoryInput(MemoryChange):
    kind: Scope = "preference"
    project_id: Id | None = Field(None, description="For the kind `project`.")


class ProposalInput(Input):
    text: _Text = Field(max_length=4000)
    scope: Scope
    stated_by_user: bool = False
    evidence: Annotated[str, StringConstraints(max_length=4000, pattern=_NO_NUL)] = ""
