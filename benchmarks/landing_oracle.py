"""Judges a repository by plain git and by a note of who wrote what. It uses none of AgentCal's code."""

import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# It fails if a `.needs` file names one that is missing. Else it notes the tree of all that its folder holds.
CHECK = """
for file in *.needs; do [ ! -f "$file" ] || [ -f "$(cat "$file")" ] || exit 1; done
{takes_setup}
export GIT_INDEX_FILE="{ledger}.$$"
git read-tree HEAD && git add -Af && git write-tree >> "{ledger}" && rm "$GIT_INDEX_FILE" && touch check.out
"""
SETUP = "date > setup.out"


class Broken(Exception):
    """A statement does not hold."""


def require(holds: object, fault: str) -> None:
    if not holds:
        raise Broken(fault)


@dataclass
class Written:
    """A task's files. No two tasks use one name."""

    files: set[str] = field(default_factory=set)
    ignored: set[str] = field(default_factory=set)


class Oracle:
    def __init__(self, repository: Path, ledger: Path) -> None:
        self._repository, self._ledger = repository, ledger
        self.written: dict[str, Written] = {}  # by task id
        self.purged_commits: set[str] = set()
        self.gone: set[str] = set()  # files that were purged, reverted or withdrawn
        self.tip = self.git("rev-parse", "main")
        self._users = self._users_state()

    def git(self, *arguments: str, stdin: str = "", **variables: str) -> str:
        command = ["git", "-C", str(self._repository), *arguments]
        done = subprocess.run(
            command, input=stdin, capture_output=True, text=True, env=os.environ | variables
        )
        require(not done.returncode, f"git {' '.join(arguments)}: {done.stderr}")
        return done.stdout.strip()

    def files(self, commit: str) -> set[str]:
        return set(self.git("ls-tree", "-r", "--name-only", commit).splitlines())

    def user_moved_the_base(self) -> None:
        old, self.tip = self.tip, self.git("rev-parse", "main")
        self.purged_commits |= set(self.git("rev-list", old, "--not", self.tip).split())
        self.gone = (self.gone | self.files(old) - self.files(self.tip)) - self.files(self.tip)

    def excuse(self, task: Json) -> None:
        """Its own work may return, or not, though the user has purged it."""
        purged = self.written[task["id"]].files & self.gone
        self.written[task["id"]].files -= purged
        self.gone -= purged
        log = (
            line.split(" ", 2)
            for line in self.git("log", "--format=%H %an %s", task["head_commit"]).splitlines()
        )
        self.purged_commits -= {
            one for one, author, subject in log if author != "Test" and "Merge:" not in subject
        }

    def judge_move(self, patches: list[str] | None) -> None:
        """After AgentCal was asked to land these. None where no diff tells the result."""
        old, self.tip = self.tip, self.git("rev-parse", "main")
        tree = self.git("rev-parse", f"{self.tip}^{{tree}}")
        require(not self.git("rev-list", old, "--not", self.tip), "the base lost commits")
        if patches is not None:
            index = {"GIT_INDEX_FILE": str(self._ledger.with_name("index"))}
            self.git("read-tree", old, **index)
            for patch in filter(None, patches):
                self.git("apply", "--cached", stdin=patch, **index)
            require(self.git("write-tree", **index) == tree, "what landed is not what was shown")
        for moved in self._moves_since(old):
            require(moved in self._ledger.read_text(), f"the base moved to the unchecked tree {moved}")
        returned = self.purged_commits & set(self.git("rev-list", self.tip).split())
        require(not returned, f"commits came back to the base: {returned}")
        require(not self.gone & self.files(self.tip), f"files came back: {self.gone & self.files(self.tip)}")

    def judge_rest(self) -> None:
        require(self.git("rev-parse", "main") == self.tip, "the base moved unasked")
        require(self._users_state() == self._users, "the user's refs, stash or checkout changed")

    def judge_task(self, task: Json, diff: Json) -> None:
        own, title = self.written[task["id"]], task["title"]
        is_done = task["status"] == "completed"
        committed = self.files(task["head_commit"]) if is_done else set()
        places = {one["path"]: one["location"] for one in diff["left_out"]}
        for path in (own.files | own.ignored) - committed - self.gone:
            place = places.get(path) or (None if is_done else Path(task["worktree_path"], path))
            require(place and Path(place).is_file(), f"{title} lost {path}")
        strange = {path for path in committed if path.endswith((".out", ".log")) or "/.git/" in path}
        require(not strange, f"{title} committed {strange}")
        if task["landing"] not in ("ready", "checking", "check_failed"):
            return
        added = {file["path"]: file["task_id"] for file in diff["files"] if file["status"] != "deleted"}
        for path, shown_under in added.items():
            writer = next((key for key, one in self.written.items() if path in one.files), shown_under)
            require(shown_under == writer, f"{title} shows {path} under the wrong task")
        if not diff["undecided"]:
            require(not self.gone & added.keys(), f"{title} would bring back {self.gone & added.keys()}")
        hidden = own.files - self.gone - self.files(self.tip) - added.keys()
        require(not hidden, f"{title} would land without {hidden}")

    def _moves_since(self, old: str) -> list[str]:
        """The trees that the base has had since, as its reflog tells."""
        log = [line.split() for line in self.git("log", "-g", "--format=%H %T", "main").splitlines()]
        until = [commit for commit, _ in log].index(old)
        return [tree for _, tree in log[:until] if tree != log[until][1]]

    def _users_state(self) -> tuple[str, str]:
        refs = self.git("for-each-ref", "refs/heads/mine", "refs/stash", "refs/tags")
        return refs, self.git("--no-optional-locks", "status", "--porcelain")
