"""The demo's prepared work, from `resources/demo/scripts`.

The demo's night is written from these scripts, and the demo agent plays whatever is left of them.
"""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agentcal_desktop.assets import RESOURCES

FILES = RESOURCES / "demo" / "files"


@dataclass(frozen=True, kw_only=True)
class Step:
    """One of `say`, `read`, `run` and `edit`."""

    say: str = ""
    read: str = ""
    run: str = ""
    output: str | None = None  # None: that of the project's check when it passes
    fails: bool = False
    edit: str = ""  # a path. `new` replaces `old`, goes in `above` a text, or else is the whole file
    new: str = ""
    old: str = ""
    above: str = ""
    copy: str = ""  # a name in `FILES`, instead of `new`
    is_ignored: bool = False  # by git

    def is_made(self, folder: Path) -> bool:
        return self._new in self._present(folder)

    def fits(self, folder: Path) -> bool:
        return (self.old or self.above).encode() in self._present(folder)

    def make(self, folder: Path) -> None:
        content = self._new
        if place := (self.old or self.above).encode():
            content = self._present(folder).replace(place, content + self.above.encode(), 1)
        (folder / self.edit).parent.mkdir(parents=True, exist_ok=True)
        (folder / self.edit).write_bytes(content)

    @property
    def _new(self) -> bytes:
        return (FILES / self.copy).read_bytes() if self.copy else self.new.encode()

    def _present(self, folder: Path) -> bytes:
        path = folder / self.edit
        return path.read_bytes() if path.is_file() else b""


@dataclass(frozen=True, kw_only=True)
class Turn:
    steps: list[Step]
    summary: str = ""
    commit: str = ""  # its message, if that is not the task's title
    minutes: int = 0  # 0: the night did not get to this turn, so it is the next revision
    cost: float | None = None
    plan: list[str] = field(default_factory=list)
    asked: str = ""  # the person's message that led to the turn
    check_fails: str = ""  # what the check then prints

    @classmethod
    def of(cls, values: dict[str, Any]) -> "Turn":
        return cls(steps=[Step(**step) for step in values.pop("steps")], **values)

    @property
    def edits(self) -> list[Step]:
        return [step for step in self.steps if step.edit]


@dataclass(frozen=True, kw_only=True)
class Script:
    title: str  # the attempts in a contest share theirs
    turns: list[Turn]
    description: str = ""
    agent: str = ""
    start: int | None = None  # minutes into the night. None: the demo agent does the work live
    after: str = ""  # the title of the task that it depends on
    meanwhile: Turn | None = None  # a commit on main, made once every task has begun
    evidence: list[str] = field(default_factory=list)  # names in `FILES`
    review: dict[str, Any] = field(default_factory=dict)  # a `summary`, and perhaps a `finding`
    rank: int = 0  # from a contest's judge
    reason: str = ""
    documents: dict[str, str] = field(default_factory=dict)  # what a pipeline's stages write, by file name

    def next_turn(self, folder: Path) -> Turn | None:
        """Gives the turn after the last that left a trace in the folder, if the files still suit it."""
        begun = [n for n, turn in enumerate(self.turns, 1) if any(one.is_made(folder) for one in turn.edits)]
        for turn in self.turns[max(begun, default=0) :][:1]:
            if all(step.fits(folder) for step in turn.edits):
                return turn
        return None


def all_scripts() -> list[Script]:
    scripts = []
    for path in sorted((RESOURCES / "demo" / "scripts").glob("*.toml")):
        values = tomllib.loads(path.read_text("utf-8"))
        values["turns"] = list(map(Turn.of, values["turns"]))
        values["meanwhile"] = Turn.of(values["meanwhile"]) if "meanwhile" in values else None
        scripts.append(Script(**values))
    return scripts
