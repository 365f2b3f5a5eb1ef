"""What callers send about a task's changes."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from agentcal_desktop.domain.diffs import MergeMethod
from agentcal_desktop.services.inputs import ANY_CASE, Input, LongText, PathText


class MergeInput(Input):
    method: Annotated[MergeMethod, ANY_CASE] | None = Field(None, description="The project's, if left out.")


class LineComment(Input):
    path: PathText
    line: Annotated[int, Field(ge=1, le=1 << 40)] | None = Field(None, description="Null: the whole file.")
    side: Annotated[Literal["new", "old"], ANY_CASE] = Field("new", description="Old: a removed line.")
    code: LongText = Field("", description="The line as it was shown.")
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100_000)]


class CommentsInput(Input):
    comments: list[LineComment] = Field(min_length=1, max_length=500)
    message: LongText = Field("", description="About the change as a whole.")
