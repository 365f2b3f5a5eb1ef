"""What callers send about a task's changes."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from agentcal_desktop.domain.diffs import MergeMethod
from agentcal_desktop.services.support.inputs import ANY_CASE, Id, Input, LongText, PathText

_Method = Annotated[Annotated[MergeMethod, ANY_CASE] | None, Field(description="The project's, if left out.")]
_Force = Annotated[bool, Field(description="Skips the project's check, and nothing else.")]
_Wait = Annotated[bool, Field(description="False: answers 202 as soon as it is in the merge queue.")]


class MergeInput(Input):
    method: _Method = None
    force: _Force = False
    wait: _Wait = True
    commits: dict[Id, Id] | None = Field(
        default=None, description="The diff's. If the work is no longer that, 409."
    )
    message: Annotated[LongText, StringConstraints(min_length=1)] | None = Field(
        default=None, description="For the commit."
    )


class MergeAllInput(Input):
    task_ids: list[Id] | None = Field(None, max_length=1000, description="All that are ready, if left out.")
    commits: dict[Id, Id] | None = Field(
        None, description="The queue's. Work that is no longer that is refused."
    )
    method: _Method = None
    force: _Force = False


class RevertInput(Input):
    force: _Force = False
    wait: _Wait = True


class CarriedInput(Input):
    keep: bool | None = Field(description="True lands that work too, false leaves it, and null asks again.")


class FilesInput(Input):
    paths: list[Annotated[LongText, StringConstraints(min_length=1)]] = Field(
        min_length=1, max_length=1000, description="As the diff lists them."
    )
    commits: dict[Id, Id] | None = Field(None, description="The diff's. If the work is no longer that, 409.")


class LineComment(Input):
    path: PathText
    line: Annotated[int, Field(ge=1, le=1 << 40)] | None = Field(None, description="Null: the whole file.")
    side: Annotated[Literal["new", "old"], ANY_CASE] = Field("new", description="Old: a removed line.")
    code: LongText = Field("", description="The line as it was shown.")
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100_000)]


class CommentsInput(Input):
    comments: list[LineComment] = Field(min_length=1, max_length=500)
    message: LongText = Field("", description="About the change as a whole.")
