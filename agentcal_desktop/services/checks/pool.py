"""A project's clean checkouts. Each keeps its files and installed dependencies between checks."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.runner.files import write_atomic
from agentcal_desktop.runner.host import try_lock
from agentcal_desktop.runner.sandbox.policy import Policy
from agentcal_desktop.services.checks.job import Job
from agentcal_desktop.services.git.checkouts import copies, private_git, submodules, taking_in, untrusted
from agentcal_desktop.services.git.checkouts.leftovers import is_cache_folder
from agentcal_desktop.services.git.checkouts.worktree import ignore_pattern
from agentcal_desktop.services.git.command import Git
from agentcal_desktop.services.sandbox import ports
from agentcal_desktop.services.sandbox.places import Place

# Files that list dependencies. Installers add new entries, but seldom uninstall removed ones.
_MANIFEST = re.compile(
    r"(^|/)(package\.json|[^/]*[.-]lock[^/]*|requirements[^/]*(/.*)?|constraints[^/]*|pyproject\.toml|setup\.(py|cfg)"
    r"|Pipfile|Gemfile|go\.(mod|sum)|Cargo\.toml|composer\.json|pom\.xml|[^/]*\.(gradle(\.kts)?|csproj|patch)"
    r"|environment\.ya?ml|pubspec\.yaml|tox\.ini|[Mm]akefile|[Jj]ustfile)$"
)
_SCRIPT = re.compile(r"(^|/)[^./]+(\.(sh|bash|py|[cm]?js|ts|rb|ps1|bat|cmd|mk))?$")
_SCRIPT_DEPTH, _MOST_SCRIPTS = 3, 10
_READ_BY = {"make": ("Makefile", "makefile"), "just": ("justfile", "Justfile")}
_INSTALLED_BY = {"vendor": ("composer.json", "go.mod", "Gemfile"), "Pods": ("Podfile",), "deps": ("mix.exs",)}
_SCRATCH_OF_TOOLS = {"__pycache__", ".cache", ".vite", ".vite-temp", ".tmp"}


@contextmanager
def claim(pool: Path) -> Iterator[Path]:
    """Locks and yields the pool's first folder that no other check holds."""
    for place in (pool / str(number) for number in count(1)):
        place.mkdir(parents=True, exist_ok=True)
        with (place / "lock").open("ab") as lock:
            if try_lock(lock):
                (place / "lock").touch()
                yield place
                return


def trim(pool: Path, unused_since: float) -> None:
    for file in pool.glob("[0-9]*/lock"):
        with file.open("ab") as lock:
            if file.stat().st_mtime < unused_since and try_lock(lock):
                for entry in set(file.parent.iterdir()) - {file}:
                    private_git.remove(entry)


class CleanCheckout:
    """A checkout of the pool. It also serves as the `GitSandbox` of its own git commands."""

    def __init__(self, place: Path, job: Job, environment: dict[str, str]) -> None:
        self._place, self._job = place, job
        self.environment = environment | {ports.VARIABLE: str(ports.reserve(Path(job.ports), place))}
        self._source = Git(Path(job.repository), environment, hooks=None)
        self.folder = place / "files" / self._source.folder.name  # some tools go by the folder's name
        self.git_folder = place / "git"
        self.git = Git(self.folder, environment, sandbox=self)
        self.warm: list[str] = []
        self._commit, self._set_up_at = "", 0
        # An installer changes the top of a folder of dependencies, which then has to be copied anew.
        copied = (self._source.folder / name for name in copies.matches(self._source.folder, job.copy_files))
        entries = [
            entry for folder in copied if folder.is_dir() for entry in (folder, *sorted(folder.iterdir()))
        ]
        self._recipe = [job.recipe, sum(entry.lstat().st_mtime_ns for entry in entries)]

    def policy(self) -> Policy | None:
        """Gives the policy for one check's commands, with a HOME that no earlier check has written to."""
        project = self._job.policy
        return project.for_commands(self._where(), self.environment, afresh=True) if project else None

    async def for_git(self, is_own: bool, writes_repository: bool) -> Policy | None:
        return self._job.policy.for_git(self._where(), self.environment) if self._job.policy else None

    async def for_hook(self) -> Policy | None:
        return self.policy()

    def _where(self) -> Place:
        return Place(self.folder, self._place, self.git_folder, may_configure_git=True)

    async def check_out(self, commit: str, *, cold: bool = False) -> None:
        self._commit, self.warm = commit, [] if cold else await self._still_warm(commit)
        (self._place / "warm.json").unlink(missing_ok=True)  # an interrupted check leaves nothing to reuse
        await taking_in.fetch_missing(self._source, self._job.remote, None, commit)
        missing = None
        with suppress(Conflict, OSError):  # an earlier check may have left anything
            missing = await self._check_out(commit) if self.folder.exists() else None
        if missing is None or missing:  # only a new clone of a submodule is made with the network
            self.warm = []
            for entry in (self.folder, self.git_folder, self._place / "index"):
                private_git.remove(entry)
            missing = await self._check_out(commit)
        if missing:
            print(f"These submodules could not be checked out: {', '.join(missing)}", flush=True)
        wanted = [name for name in self._job.copy_files if f"{name.rstrip('/')}/" not in self.warm]
        await copies.copy_files(self._source.folder, self.git, wanted)

    async def restore_settings(self) -> None:
        await private_git.connect(self._source, self.git_folder)

    async def set_up(self) -> None:
        """Notes the dependencies that are there before the check begins."""
        self.warm, self._set_up_at = await self._caches(), time.time_ns()

    async def checked(self) -> None:
        """Keeps the dependencies that the check left alone, and folders that their tools declare to be caches."""
        kept = [
            name
            for name in await self._caches()
            if _is_declared_cache(self.folder / name)
            or (name in self.warm and not _is_touched(self.folder / name, self._set_up_at))
        ]
        state = {"recipe": self._recipe, "commit": self._commit, "folders": kept}
        write_atomic(self._place / "warm.json", json.dumps(state), durable=False)

    def without_caches(self, paths: list[str]) -> list[str]:
        is_cache = cache(lambda folder: is_cache_folder(self.folder / folder))
        return [path for path in paths if not any(map(is_cache, Path(path).parents[:-1]))]

    async def _check_out(self, commit: str) -> list[str]:
        """Checks out the commit, and gives the submodules that could not be checked out."""
        self.folder.mkdir(parents=True, exist_ok=True)
        await private_git.create(self._source, self.git_folder, commit)
        private_git.remove(self.folder / ".git")
        private_git.point(self.folder, self.git_folder)
        with suppress(FileNotFoundError):  # the index from before the last check, which may have changed it
            untrusted.copy(self._place / "index", self.git_folder / "index")
        await self.git("-c", "core.sparseCheckout=false", "read-tree", "--reset", "-u", commit)
        await self.git("clean", "-ffdxq", *(f"--exclude={ignore_pattern(name)}" for name in self.warm))
        untrusted.copy(self.git_folder / "index", self._place / "index")
        return await submodules.populate(self.git, self._source.folder, afresh=True)

    async def _still_warm(self, commit: str) -> list[str]:
        with suppress(FileNotFoundError, ValueError, Conflict):
            state, git = (
                json.loads((self._place / "warm.json").read_bytes()),
                replace(self._source, hooks=os.devnull),
            )
            changed = await git.changed_paths(state["commit"], commit)
            read = (
                await _named_by_setup(git, commit, str(self._job.setup or "")) if state["folders"] else set()
            )
            installs_anew = any(_MANIFEST.search(path) or path.rpartition("/")[2] in read for path in changed)
            if state["recipe"] == self._recipe and not installs_anew:
                return list(state["folders"])
        return []

    async def _caches(self) -> list[str]:
        found = (self.folder / name for name in await self.git.paths("ls-files", "--others", "--directory"))
        return [
            f"{path.relative_to(self.folder).as_posix()}/"
            for path in found
            if path.is_dir() and not path.is_symlink() and path.name != "__pycache__"
            if is_cache_folder(path)
            or any(map(Path.exists, map(path.with_name, _INSTALLED_BY.get(path.name, ()))))
        ]


async def _named_by_setup(git: Git, commit: str, command: str) -> set[str]:
    """Guesses which files the set-up reads: the words of its command, and of the scripts that it names."""
    names, texts = set[str](), [command]
    files = [path for path in await git.paths("ls-tree", "-r", "--name-only", commit) if _SCRIPT.search(path)]
    for _ in range(_SCRIPT_DEPTH):
        new = {word for text in texts for word in re.findall(r"[\w.-]+", text)} - names
        names |= (new := new | {name for tool in new for name in _READ_BY.get(tool, ())})
        scripts = [path for path in files if path.rpartition("/")[2] in new][:_MOST_SCRIPTS]
        texts = [(await git.attempt("cat-file", "blob", f"{commit}:{path}")).text for path in scripts]
    return names


def _is_declared_cache(folder: Path) -> bool:
    return (folder / "CACHEDIR.TAG").exists() and not (folder / "pyvenv.cfg").exists()


def _is_touched(folder: Path, since_ns: int) -> bool:
    with os.scandir(folder) as entries:
        return any(
            _is_touched(Path(entry), since_ns)
            if entry.is_dir(follow_symlinks=False)
            else entry.stat(follow_symlinks=False).st_mtime_ns > since_ns
            for entry in entries
            if entry.name not in _SCRATCH_OF_TOOLS
        )
