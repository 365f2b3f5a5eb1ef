"""The two files through which the app and the checking program talk. Both lie in the run's folder."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from agentcal_desktop.domain.sandbox import Need
from agentcal_desktop.runner.files import write_atomic
from agentcal_desktop.runner.host import module_argv
from agentcal_desktop.runner.sandbox.policy import needs_of
from agentcal_desktop.services.sandbox.places import ProjectPolicy

MERGE_HOOK = "pre-merge-commit"

Command = str | list[str] | None


@dataclass(frozen=True, kw_only=True)
class Job:
    repository: str  # the user's checkout
    pool: str
    recipe: str
    setup: Command
    check: Command
    copy_files: list[str]
    hooks: str | None  # the user's hooks folder, if it has a `MERGE_HOOK`
    commit: str
    tree: str
    baseline: str  # the commit without the work
    baseline_passes: bool | None
    expected_changes: list[str] | None  # the files that the check rewrites on the baseline, if known
    remote: str = "origin"
    ports: str = ""  # the folder of port reservations
    policy: ProjectPolicy | None = None  # None: the check runs unconfined
    learn_on: str | None = None  # a commit of the user's, set up first to learn which hosts the set-up needs
    harmless: list[Need] = field(default_factory=list)  # refused access that the baseline passes without

    def write(self, folder: Path) -> list[str]:
        """Writes the job to the folder, and gives the command that runs it."""
        folder.mkdir(parents=True, exist_ok=True)
        write_atomic(folder / "check.json", json.dumps(asdict(self)), durable=False)
        return [*module_argv("agentcal_desktop.services.checks.program"), str(folder)]

    @classmethod
    def read(cls, folder: Path) -> "Job | None":
        with suppress(FileNotFoundError, ValueError):
            values = json.loads((folder / "check.json").read_bytes())
            policy = values.get("policy") and ProjectPolicy.of(values["policy"])
            return cls(**values | {"policy": policy, "harmless": needs_of(values.get("harmless", ()))})
        return None


@dataclass(kw_only=True)
class Trial:
    """How the check went on one tree."""

    tree: str
    succeeded: bool
    changed: list[str] = field(default_factory=list)  # tracked files that the check rewrote
    written: list[str] = field(default_factory=list)  # new files that git does not ignore
    output: str = ""  # only for the baseline: the job's own output goes to the run's log
    needs: list[Need] = field(default_factory=list)  # what the sandbox refused
    contacted: list[str] = field(default_factory=list)  # the hosts that were learned before the check


def write_trials(folder: Path, trials: list[Trial]) -> None:
    write_atomic(folder / "verdicts.json", json.dumps([asdict(trial) for trial in trials]))


def read_trials(folder: Path) -> list[Trial]:
    """Empty if the check itself never ended, or never began."""
    with suppress(FileNotFoundError, ValueError):
        trials = json.loads((folder / "verdicts.json").read_bytes())
        return [Trial(**trial | {"needs": needs_of(trial.get("needs", ()))}) for trial in trials]
    return []
