"""The parts of Sentry's replies that are used, and an event as a stack trace."""

from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, Field, StringConstraints
from pydantic.alias_generators import to_camel

from agentcal_desktop.services.features.forges.replies import Reply, StrOrEmpty

_MOST_FRAMES = 40
_LONGEST_LINE = 300  # a minified script is a single line
_OR_EMPTY = BeforeValidator(lambda items: [item for item in items or () if item])


class SentryReply(Reply):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)


class Issue(SentryReply):
    id: Annotated[str, StringConstraints(pattern=r"^[\w-]{1,100}$")]
    short_id: StrOrEmpty = ""
    title: StrOrEmpty
    culprit: StrOrEmpty = ""
    permalink: StrOrEmpty = ""
    level: StrOrEmpty = ""
    status: str = "unresolved"
    count: int = 1
    user_count: int = 0
    first_seen: StrOrEmpty = ""
    last_seen: StrOrEmpty = ""

    def summary(self) -> str:
        facts = {
            "Issue": self.short_id,
            "In": self.culprit,
            "Events": f"{self.count}, for {self.user_count} users",
            "First seen": self.first_seen,
            "Last seen": self.last_seen,
            "Link": self.permalink,
        }
        return "\n".join([self.title, "", *(f"{name}: {fact}" for name, fact in facts.items() if fact)])


class Frame(SentryReply):
    """A stack frame. Its variables are left out, as they hold users' data."""

    filename: StrOrEmpty = ""
    module: StrOrEmpty = ""
    abs_path: StrOrEmpty = ""
    function: StrOrEmpty = ""
    line_no: int | None = None
    context: Annotated[list[tuple[int, StrOrEmpty]], _OR_EMPTY] = Field([])

    def lines(self) -> list[str]:
        file = self.filename or self.abs_path or self.module or "?"
        place = f"  {file}{f':{self.line_no}' if self.line_no else ''} in {self.function or '?'}"
        code = [
            f"    {text.strip()[:_LONGEST_LINE]}" for number, text in self.context if number == self.line_no
        ]
        return [place, *code]


class Trace(SentryReply):
    frames: Annotated[list[Frame], _OR_EMPTY] = Field([])

    def lines(self) -> list[str]:
        left_out = len(self.frames) - _MOST_FRAMES
        return [
            *(["Stack trace, the latest call last:"] if self.frames else []),
            *([f"  ({left_out} earlier frames are left out)"] if left_out > 0 else []),
            *(line for frame in self.frames[-_MOST_FRAMES:] for line in frame.lines()),
        ]


class Thrown(SentryReply):
    """An exception, or a thread."""

    type: StrOrEmpty = ""
    value: StrOrEmpty = ""
    crashed: bool | None = None
    current: bool | None = None
    stacktrace: Trace | None = None

    def text(self) -> str:
        said = ": ".join(filter(None, (self.type, self.value)))
        return "\n".join([*(self.stacktrace.lines() if self.stacktrace else []), said]).strip()


class Chain(SentryReply):
    values: Annotated[list[Thrown], _OR_EMPTY] = Field([])


class Entry(SentryReply):
    type: str
    data: object = None

    def texts(self) -> list[str]:
        if self.type == "stacktrace":
            return ["\n".join(Trace.model_validate(self.data or {}).lines())]
        if self.type == "message" and isinstance(self.data, dict):
            return [str(self.data.get("formatted") or "")]
        if self.type in ("exception", "threads"):
            chain = Chain.model_validate(self.data or {}).values
            return [one.text() for one in chain if self.type == "exception" or one.crashed or one.current]
        return []


class Event(SentryReply):
    entries: Annotated[list[Entry], _OR_EMPTY] = Field([])

    def text(self) -> str:
        return "\n\n".join(text for entry in self.entries for text in entry.texts() if text)
