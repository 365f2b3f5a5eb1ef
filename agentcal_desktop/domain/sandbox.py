"""What a project lets confined code reach, beyond its worktree, a temporary folder and the project's cache."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import reduce

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.text import Text

LOWEST_PORT = 1024  # confined code cannot listen on a lower port, so none can be forwarded
READ_ONLY = ":ro"  # the suffix of a folder that may be read but not written


class NeedKind(StrEnum):
    HOST = "host"
    PORT = "port"  # of a service on this computer
    FOLDER = "folder"
    VARIABLE = "variable"


@dataclass(frozen=True, order=True)
class Need:
    """Something that confined code was refused, and that the person can allow."""

    kind: NeedKind
    value: str

    @property
    def words(self) -> Text:
        """The need as a phrase that completes "It wants to …"."""
        match self.kind:
            case NeedKind.HOST:
                return Text("reach {value}", value=self.value)
            case NeedKind.PORT:
                return Text("reach the service on port {value} of this computer", value=self.value)
            case NeedKind.FOLDER if self.value.endswith(READ_ONLY):
                return Text("read {value}", value=self.value.removesuffix(READ_ONLY))
            case NeedKind.FOLDER:
                return Text("read and write {value}", value=self.value)
            case NeedKind.VARIABLE:
                return Text("see the variable {value}", value=self.value)


class Blocked(Conflict):
    """A command cannot go on until the person allows these needs or, with none, allows it to run unconfined."""

    def __init__(self, message: str, needs: Sequence[Need] = ()) -> None:
        super().__init__(message)
        self.needs = list(needs)

    @classmethod
    def of(cls, who: str, needs: Sequence[Need]) -> "Blocked":
        return cls(
            Text("{who} was blocked by the sandbox. It wants to {needs}.", who=who, needs=in_words(needs)),
            needs,
        )


def in_words(needs: Iterable[Need]) -> str:
    words = [need.words for need in needs]
    return (
        reduce(lambda first, then: Text("{first}, and to {then}", first=first, then=then), words)
        if words
        else ""
    )


def needs_from(pairs: Iterable[Sequence[str]]) -> list[Need]:
    """Parses [kind, value] pairs, the form in which projects, tasks and the inbox store needs."""
    return [Need(NeedKind(kind), value) for kind, value in pairs]


@dataclass(frozen=True, kw_only=True)
class Sandbox:
    enabled: bool = True  # false: set-up, checks, hooks and git run unconfined
    hosts: list[str] = field(default_factory=list)  # example.org, *.example.org or example.org:8080
    ports: list[int] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)

    def allowing(self, needs: Iterable[Need]) -> "Sandbox":
        wanted = list(needs)

        def values(kind: NeedKind) -> list[str]:
            return [need.value for need in wanted if need.kind == kind]

        return replace(
            self,
            hosts=list(dict.fromkeys([*self.hosts, *values(NeedKind.HOST)])),
            ports=list(dict.fromkeys([*self.ports, *map(int, values(NeedKind.PORT))])),
            folders=list(dict.fromkeys([*self.folders, *values(NeedKind.FOLDER)])),
            variables=list(dict.fromkeys([*self.variables, *values(NeedKind.VARIABLE)])),
        )

    def allows(self, need: Need) -> bool:
        return self.allowing([need]) == self


@dataclass(frozen=True)
class TryoutStep:
    """One of a project's commands has begun."""

    purpose: str  # setup, check or run


@dataclass(frozen=True, kw_only=True)
class TriedCommand:
    purpose: str  # setup, check or run
    succeeded: bool
    seconds: float
    output: str  # only the end of the output


@dataclass(frozen=True, kw_only=True)
class Tryout:
    """How a project's commands went on its base. After a failed set-up the others are not tried."""

    commands: list[TriedCommand]
    blocked: list[Need]
    hosts: list[str]  # hosts that set-up contacted, and that the project does not list yet
    confined: bool
