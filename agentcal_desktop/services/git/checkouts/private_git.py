"""A git folder that borrows the user's objects and settings, and has refs of its own.

A linked worktree shares the user's refs and stash, and no sandbox can open one of those and close the next.
So while an agent has a worktree, its `.git` points at such a folder, from which AgentCal fetches one branch.
"""

import asyncio
import hashlib
import json
import os
import shutil
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from agentcal_desktop.runner.files import write_atomic
from agentcal_desktop.services.git.checkouts import git_settings, untrusted
from agentcal_desktop.services.git.checkouts.worktree import Worktree
from agentcal_desktop.services.git.command import FETCH, Git

# Whoever can write these files chooses programs for git to run.
PROTECTED = ("config", "commondir")

_PERSONAL = ("user.", "author.", "committer.", "commit.", "gpg.", "core.", "filter.")  # can vary by path
_NOT_TAKEN = (
    *("core.bare", "core.worktree", "core.repositoryformatversion", "core.fsmonitor"),
    *("extensions.worktreeconfig", "extensions.refstorage", "extensions.relativeworktrees"),
    *("branch.", "lfs.storage"),  # Git LFS finds the user's files beside the objects that are borrowed
)
_SHARED_FILES = ("shallow", "info/exclude", "info/attributes")
_WORKTREE_FILES = ("index", "MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "info/sparse-checkout")
_CRYPT_KEYS = "git-crypt"


@dataclass(frozen=True)
class Start:
    """HEAD and the refs when the agent got the worktree. Any commit beyond them is the agent's own work."""

    head: str
    refs: dict[str, str]

    @classmethod
    def of(cls, tree: Worktree) -> "Start":
        return cls(**json.loads((tree.notes / "start.json").read_bytes()))

    @property
    def exclusions(self) -> bytes:
        """The starting commits, as input for `rev-list --stdin` that excludes them."""
        return "".join(f"^{commit}\n" for commit in {self.head, *self.refs.values()}).encode()


async def create(source: Git, folder: Path, head: str, keeping: Collection[str] = ()) -> dict[str, str]:
    """Creates the git folder afresh, with copies of the source's branches and tags, and gives those refs.

    The folder gets the hooks that `source` has. `head` is a commit, or `ref: ` and the name of a ref.
    """
    refs = await source.refs("refs/heads", "refs/remotes", "refs/tags")
    await asyncio.to_thread(_empty, folder, {"modules", *keeping})
    for name in ("objects/info", "objects/pack", "refs/heads", "refs/tags", "info"):
        (folder / name).mkdir(parents=True)
    (folder / "HEAD").write_text(f"{head}\n", "utf-8")
    (folder / "packed-refs").write_bytes(
        os.fsencode("".join(f"{one} {name}\n" for name, one in refs.items()))
    )
    shared = await connect(source, folder)
    _copy_present(shared, folder, _SHARED_FILES)
    copy_crypt_keys(shared, folder)
    return refs


async def connect(source: Git, folder: Path) -> Path:
    """Rewrites the folder's settings, undoing any edits, and its path to the objects, which may move."""
    shared = await source.common_folder()
    words = os.fsdecode((await source("config", "--list", "--show-scope", "-z")).stdout).split("\0")
    settings = [
        setting
        for scope, setting in zip(words[::2], words[1::2], strict=False)
        if scope in ("local", "worktree") or (scope != "command" and setting.startswith(_PERSONAL))
        if not setting.startswith(_NOT_TAKEN)
    ]
    own = {
        "core.repositoryformatversion": int(any(one.startswith("extensions.") for one in settings)),
        "core.hookspath": source.hooks,
        "core.splitindex": "false",
        "gc.auto": 0,
        "maintenance.auto": "false",
    }
    lines = [
        *settings,
        *(f"{name}\n{value}" for name, value in own.items() if value is not None),
    ]
    files = {
        "config": git_settings.as_file(lines),
        "commondir": ".\n",
        "objects/info/alternates": f"{shared / 'objects'}\n",
    }
    await asyncio.to_thread(untrusted.remove_links, folder)
    (folder / "objects" / "info").mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        file, data = folder / name, os.fsencode(text)
        # Write only on a change: a new file would escape the read-only mount of a running command.
        if not file.is_file() or file.read_bytes() != data:
            file.unlink(missing_ok=True)
            with file.open("xb") as opened:
                opened.write(data)
    return shared


async def hand_over(linked: Git, tree: Worktree) -> None:
    """Switches the worktree to its private git folder. Safe to repeat after a crash.

    `linked` runs on the worktree's own folder in the user's repository.
    """
    head = (await linked("rev-parse", "HEAD")).text
    refs = await create(linked, tree.private_git, f"ref: refs/heads/{tree.branch}" if tree.branch else head)
    record = Path(linked.environment["GIT_DIR"])
    _copy_present(
        record, tree.private_git, [*_WORKTREE_FILES, *(one.name for one in record.glob("sharedindex.*"))]
    )
    if merging := await linked.commit_of("MERGE_HEAD") if (record / "MERGE_HEAD").exists() else None:
        refs["MERGE_HEAD"] = merging
    write_atomic(tree.notes / "start.json", json.dumps(asdict(Start(head, refs))))
    note_record(tree, record)
    point(tree.path, tree.private_git)


def note_record(tree: Worktree, record: Path) -> None:
    write_atomic(tree.notes / "record", str(record))


async def publish(repository: Git, tree: Worktree, as_branch: str = "", force: bool = True) -> None:
    """Brings the task's branch, and nothing else, into the user's repository."""
    refspec = f"{'+' * force}refs/heads/{tree.branch}:refs/heads/{as_branch or tree.branch}"
    await fetch(repository, tree, refspec)


async def fetch(repository: Git, tree: Worktree, refspec: str) -> None:
    if (tree.private_git / "lfs").is_dir():
        store = (await repository.attempt("config", "lfs.storage")).text or "lfs"
        await asyncio.to_thread(_copy_large_files, tree.private_git, await repository.common_folder() / store)
    await repository(
        *("-c", "protocol.file.allow=always", *FETCH, "--update-head-ok", str(tree.private_git)),
        refspec,
    )


def take_back(tree: Worktree) -> None:
    """Links the worktree to the user's repository again, once its work is committed and published."""
    record = tree.record
    put_index(tree.private_git / "index", record)
    for name in ("MERGE_HEAD", "MERGE_MSG", "MERGE_MODE"):
        (record / name).unlink(missing_ok=True)
    point(tree.path, record)
    (tree.notes / "record").unlink()


def put_index(index: Path, git_folder: Path) -> None:
    untrusted.copy(index, git_folder / "index.lock").replace(git_folder / "index")


def point(worktree: Path, git_folder: Path) -> None:
    write_atomic(worktree / ".git", f"gitdir: {git_folder.as_posix()}\n", durable=False)


def copy_crypt_keys(shared: Path, git_folder: Path) -> None:
    """git-crypt looks for its key in the git folder of the worktree that it runs in."""
    if (shared / _CRYPT_KEYS).is_dir():
        shutil.copytree(shared / _CRYPT_KEYS, git_folder / _CRYPT_KEYS, dirs_exist_ok=True)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
        if path.exists():  # Go's cache, for one, is made of read-only folders
            for folder, _, _ in os.walk(path):
                with suppress(OSError):
                    Path(folder).chmod(0o700)
            shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _copy_large_files(git_folder: Path, store: Path) -> None:
    """Copies the Git LFS files that the user lacks, if their content matches the hash in their name."""
    for file in git_folder.glob("lfs/objects/??/??/*"):
        if not (target := store / file.relative_to(git_folder / "lfs")).exists():
            with suppress(FileNotFoundError), untrusted.open_file(file) as opened:
                if hashlib.file_digest(opened, "sha256").hexdigest() == file.name:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    untrusted.copy(file, target.with_suffix(".part")).replace(target)


def _empty(folder: Path, keeping: Collection[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for entry in folder.iterdir():
        if entry.name not in keeping:
            remove(entry)


def _copy_present(source: Path, target: Path, names: Collection[str]) -> None:
    for name in names:
        if (source / name).is_file():
            untrusted.copy(source / name, target / name)
