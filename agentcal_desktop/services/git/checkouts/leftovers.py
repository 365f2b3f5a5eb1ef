"""Sorts a worktree's uncommitted files: the agent's work, or left out for a reason."""

import asyncio
import filecmp
import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from agentcal_desktop.domain.landing import NOT_KEPT, LeftOutReason
from agentcal_desktop.runner.files import write_atomic
from agentcal_desktop.services.git.checkouts import submodules
from agentcal_desktop.services.git.checkouts.worktree import Worktree
from agentcal_desktop.services.git.command import Git, listed

LARGEST_FILE = 50 << 20  # GitHub warns above this, and refuses twice as much

_CACHE_FOLDERS = {
    *("node_modules", "bower_components", ".pnpm-store", ".next", ".nuxt", ".turbo", ".parcel-cache"),
    *("__pycache__", ".venv", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox"),
    *(".gradle", ".terraform", ".dart_tool"),
}
_CACHE_MARKERS = ("CACHEDIR.TAG", "pyvenv.cfg")
_INSTALLERS_MARKERS = (".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml", ".bin")
_LARGEST_FIXTURE = 50
_CACHE_FILE = re.compile(r".*\.py[co]|\.DS_Store|\.eslintcache|.*\.tsbuildinfo|node_modules|\.venv")
_TEST_REPORTS = {"junit.xml", "coverage.xml", ".coverage"}
_MOST_LISTED_OF_A_FOLDER = 20
_IGNORED, _UNTRACKED = "!!", "??"


@dataclass
class Survey:
    work: list[str] = field(default_factory=list)  # a nested repository ends with a slash
    left_out: dict[str, LeftOutReason] = field(default_factory=dict)
    removed: set[str] = field(default_factory=set)  # paths of `work` in neither the index nor the folder


async def status(git: Git) -> list[tuple[str, str]]:
    """Gives the two-letter status and the path of every uncommitted file, in submodules too."""
    options = ("--porcelain", "--no-renames", "--untracked-files=all", "--ignored=matching")
    listing = await git.given({"GIT_OPTIONAL_LOCKS": "0"}).paths(
        "status", *options, "--ignore-submodules=dirty"
    )
    entries = [(entry[:2], entry[3:]) for entry in listing]
    for path in await submodules.present(git):
        inside = {
            name: value
            for name, value in git.environment.items()
            if not name.startswith(_GIT_LOCATION_VARIABLES)
        }
        submodule = replace(git, folder=git.folder / path, environment=inside)
        entries += [(code, f"{path}/{name}") for code, name in await status(submodule)]
    return entries


_GIT_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


async def tracked_by_lfs(git: Git, paths: Iterable[str]) -> list[str]:
    filters = await git.paths("check-attr", "--stdin", "filter", stdin=listed(paths))
    return [path for path, name in zip(filters[::3], filters[2::3], strict=True) if name == "lfs"]


def is_cache_folder(folder: Path) -> bool:
    is_named = folder.name in _CACHE_FOLDERS or folder.name.endswith(".egg-info")
    return is_named or any((folder / marker).exists() for marker in _CACHE_MARKERS)


def is_fixture(folder: Path, files: int) -> bool:
    """Whether a `node_modules` folder is a test fixture: a few files that no installer wrote."""
    is_installed = any((folder / marker).exists() for marker in _INSTALLERS_MARKERS)
    return folder.name == "node_modules" and not is_installed and files <= _LARGEST_FIXTURE


async def record_setup(git: Git, tree: Worktree, began: float) -> None:
    """Records the files that the set-up command wrote. Each counts as the set-up's until it is changed."""

    def written(entries: list[tuple[str, str]]) -> dict[str, list[int]]:
        sorter, stamps = Sorter(tree), {}
        # Saved files are restored just before the set-up runs, so their times look like the set-up's.
        agents = {path for path, reason in tree.left_out.items() if reason not in NOT_KEPT}
        folders = tuple(path for path in agents if path.endswith("/"))
        for _, entry in entries:
            root = sorter.cache_root(entry)
            for path in [root] if root else sorter.files_in(entry):
                if path in stamps or path in agents or path.startswith(folders):
                    continue
                with suppress(FileNotFoundError):
                    if (tree.path / path).lstat().st_ctime >= began:
                        stamps[path] = _stamp(tree.path / path)
        return stamps

    stamps = await asyncio.to_thread(written, await status(git))
    tree.notes.mkdir(parents=True, exist_ok=True)
    write_atomic(tree.notes / "setup.json", json.dumps(stamps), durable=False)


def made_by_setup(tree: Worktree) -> list[str]:
    """Lists the set-up's caches and links. Any other file of the set-up's may yet become the agent's work."""
    return [path for path in _setup_stamps(tree) if path.endswith("/") or (tree.path / path).is_symlink()]


async def record_run(git: Git, tree: Worktree, began: float, ended: float) -> None:
    """Records the files that changed while the person ran the app. Each is left out until it changes again."""

    def changed(paths: list[str]) -> dict[str, list[int]]:
        sorter, stamps = Sorter(tree), {}
        for path in (path for path in paths if not sorter.not_the_agents(path, is_new=True)):
            file = tree.path / path
            # A deleted file is dated by its folder.
            if began <= next(filter(os.path.lexists, (file, *file.parents))).lstat().st_ctime <= ended:
                stamps[path] = _stamp(file)
        return stamps

    paths = [path for code, path in await status(git) if code != _IGNORED]
    _write_run_stamps(tree, _run_stamps(tree) | await asyncio.to_thread(changed, paths))


def changed_while_running(tree: Worktree) -> list[str]:
    return [path for path, stamp in _run_stamps(tree).items() if stamp == _stamp(tree.path / path)]


def count_as_work(tree: Worktree, paths: Collection[str]) -> None:
    """Forgets that these files changed while the app ran."""
    _write_run_stamps(tree, {path: stamp for path, stamp in _run_stamps(tree).items() if path not in paths})


def was_set_up(tree: Worktree) -> bool:
    return (tree.notes / "setup.json").exists() and not tree.setup_is_owed.exists()


def _write_run_stamps(tree: Worktree, stamps: dict[str, list[int]]) -> None:
    tree.notes.mkdir(parents=True, exist_ok=True)
    write_atomic(tree.notes / "run.json", json.dumps(stamps))


def _run_stamps(tree: Worktree) -> dict[str, list[int]]:
    return _read_stamps(tree.notes / "run.json")


def _setup_stamps(tree: Worktree) -> dict[str, list[int]]:
    return _read_stamps(tree.notes / "setup.json")


def _read_stamps(file: Path) -> dict[str, list[int]]:
    with suppress(FileNotFoundError):
        return dict(json.loads(file.read_bytes()))
    return {}


class Sorter:
    """Tells work from left-out files. The synchronous methods read the disk: call them in a worker thread."""

    def __init__(
        self,
        tree: Worktree,
        users_checkout: Path | None = None,
        required: Collection[str] = (),
        check_writes: Collection[str] = (),
    ) -> None:
        self._tree = tree
        self._source = users_checkout or Path(tree.project.path)
        self._required = tuple(name.rstrip("/") for name in required)
        self._check_writes = check_writes
        self._cache_roots: dict[str, str | None] = {"": None}
        self._tracked_caches: set[str] = set()
        self._setup, self._run = _setup_stamps(tree), _run_stamps(tree)

    async def survey(self, git: Git, start: str = "HEAD") -> Survey:
        entries = await status(git)
        await self.learn_tracked_caches(git, start, [path for code, path in entries if code != _IGNORED])
        found = await asyncio.to_thread(self._sort, entries)
        if self._tree.copied:
            found.left_out |= dict.fromkeys(
                await asyncio.to_thread(self._changed_copies), LeftOutReason.COPIED
            )
        if large := [path for path, why in found.left_out.items() if why is LeftOutReason.TOO_LARGE]:
            for path in await tracked_by_lfs(git, large):
                del found.left_out[path]
                found.work.append(path)
        return found

    async def learn_tracked_caches(self, git: Git, start: str, paths: Iterable[str]) -> None:
        """Notes the cache folders that `start` tracks: a project that commits them keeps doing so."""
        if roots := await asyncio.to_thread(lambda: set(filter(None, map(self.cache_root, paths)))):
            names = "".join(f"{start}:{root}\n" for root in roots if "\n" not in root)
            found = await git("cat-file", "--batch-check=%(objecttype)", stdin=os.fsencode(names))
            kinds = zip(names.splitlines(), found.text.splitlines(), strict=False)
            self._tracked_caches |= {name.partition(":")[2] for name, kind in kinds if kind == "tree"}

    def work_among(self, untracked: Iterable[str]) -> list[str]:
        return self._sort([(_UNTRACKED, path) for path in untracked]).work

    def not_the_agents(self, path: str, is_new: bool) -> tuple[str, LeftOutReason] | None:
        """For a file that no commit may hold, gives the path to list as left out and the reason."""
        if self._tree.is_copied(path.rstrip("/")):
            return path, LeftOutReason.COPIED
        if self._is_required(path):
            return None
        if path in self._setup and self._setup[path] == _stamp(self._tree.path / path):
            return path, LeftOutReason.SETUP
        if path in self._run and self._run[path] == _stamp(self._tree.path / path):
            return path, LeftOutReason.RUN
        if is_new and (root := self.cache_root(path)) and root not in self._tracked_caches:
            return root, LeftOutReason.SETUP if root in self._setup else LeftOutReason.CACHE
        return None

    def cache_root(self, path: str) -> str | None:
        """Gives the cache that a path is, or lies in, if any. A folder's path ends with a slash."""
        folder, _, name = path.rpartition("/")
        if folder not in self._cache_roots:
            above = self.cache_root(f"{folder.rpartition('/')[0]}/".lstrip("/"))
            self._cache_roots[folder] = above or (
                f"{folder}/" if is_cache_folder(self._tree.path / folder) else None
            )
        return self._cache_roots[folder] or (path if _CACHE_FILE.fullmatch(name) else None)

    def files_in(self, entry: str, root: Path | None = None) -> Iterator[str]:
        """Yields the files under a status entry, skipping caches and following no links."""
        if not entry.endswith("/"):
            yield entry
            return
        with suppress(OSError), os.scandir((root or self._tree.path) / entry) as found:
            for one in found:
                path = entry + one.name + ("/" if one.is_dir(follow_symlinks=False) else "")
                if not self.cache_root(path):
                    yield from self.files_in(path, root)

    def _sort(self, entries: list[tuple[str, str]]) -> Survey:
        found = Survey()
        for code, path in entries:
            is_new = code in (_IGNORED, _UNTRACKED) or "A" in code
            if code == _IGNORED:
                self._sort_ignored(path, found)
            elif other := self.not_the_agents(path, is_new):
                if other[1] is not LeftOutReason.COPIED:
                    found.left_out[other[0]] = other[1]
            elif self._is_required(path):
                found.work.append(path)
            elif code == _UNTRACKED and (path in self._check_writes or path in _TEST_REPORTS):
                found.left_out[path] = LeftOutReason.CHECK
            elif is_new and _stamp(self._tree.path / path)[0] > LARGEST_FILE:
                found.left_out[path] = LeftOutReason.TOO_LARGE
            else:
                found.work.append(path)
        for root in [root for root, why in found.left_out.items() if why is LeftOutReason.CACHE]:
            files = (
                [path for code, path in entries if code != _IGNORED and path.startswith(root)]
                if "/node_modules/" in root
                else []
            )
            if files and is_fixture(self._tree.path / root, len(files)):
                del found.left_out[root]
                found.work += files
        found.left_out = _by_folder(found.left_out)
        found.removed = {path for code, path in entries if code == "D "}
        found.removed -= {path for code, path in entries if code == _UNTRACKED}
        return found

    def _sort_ignored(self, entry: str, found: Survey) -> None:
        if self.cache_root(entry) or self._tree.is_copied(entry.rstrip("/")):
            return
        reasons = {path: self.not_the_agents(path, is_new=True) for path in self.files_in(entry)}
        files = [path for path, other in reasons.items() if not other or other[1] is LeftOutReason.RUN]
        found.work += filter(self._is_required, files)
        rest = [path for path in files if not self._is_required(path)]
        names = [entry] if len(rest) > _MOST_LISTED_OF_A_FOLDER else rest
        found.left_out |= dict.fromkeys(names, LeftOutReason.IGNORED)

    def _changed_copies(self) -> list[str]:
        entries = (name + "/" * (self._tree.path / name).is_dir() for name in self._tree.copied)
        files = [
            path
            for entry in entries
            if not self.cache_root(entry)
            for path in self.files_in(entry)
            if (self._tree.path / path).is_file() and self._setup.get(path) != _stamp(self._tree.path / path)
        ]
        _, different, unmatched = filecmp.cmpfiles(self._tree.path, self._source, files)
        return different + unmatched

    def _is_required(self, path: str) -> bool:
        return any(path == name or path.startswith(f"{name}/") for name in self._required)


def _by_folder(left_out: dict[str, LeftOutReason]) -> dict[str, LeftOutReason]:
    """Collapses the set-up's files into their top folder, where there are many."""
    groups: dict[str, list[str]] = {}
    for path, reason in left_out.items():
        if reason is LeftOutReason.SETUP and "/" in path:
            groups.setdefault(f"{path.partition('/')[0]}/", []).append(path)
    crowded = {folder: paths for folder, paths in groups.items() if len(paths) > _MOST_LISTED_OF_A_FOLDER}
    folded = {path for paths in crowded.values() for path in paths}
    rest = {path: reason for path, reason in left_out.items() if path not in folded}
    return dict.fromkeys(crowded, LeftOutReason.SETUP) | rest


def _stamp(path: Path) -> list[int]:
    try:
        facts = path.lstat()
    except OSError:
        return [-1, -1]
    return [facts.st_size, facts.st_mtime_ns]
