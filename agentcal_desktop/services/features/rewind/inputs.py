"""What callers send to rewind a task."""

from typing import Annotated

from pydantic import Field

from agentcal_desktop.services.support.inputs import Input, LongText


class RewindInput(Input):
    run_number: Annotated[int, Field(ge=-(1 << 31), le=1 << 31, description="The checkpoint's.")]
    message: LongText | None = Field(
        None, description="For the agent. Without one, that state is checked and becomes the result."
    )
