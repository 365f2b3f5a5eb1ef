"""Reads diffs. git runs in the project's repository, so a worktree's configuration has no effect."""

import asyncio
import tempfile
from pathlib import Path

from agentcal_desktop.domain.diffs import ChangedFile, Diff, FileDiff, parse_files, parse_hunks, shown_path
from agentcal_desktop.services.git.checkouts import untrusted
from agentcal_desktop.services.git.checkouts.leftovers import Sorter
from agentcal_desktop.services.git.checkouts.worktree import Worktree
from agentcal_desktop.services.git.command import Git, GitSandbox, listed

LONGEST_PATCH = 2 << 20
LONGEST_FILE_PATCH = 8 << 20

# The plumbing command, which no `diff.*` setting of the user's reshapes.
_DIFF = ("-c", "diff.suppressBlankEmpty=false", "diff-tree", "-r", "-M")


async def compare(git: Git, base: str, head: str, task_id: str) -> Diff:
    output = (await git(*_DIFF, "--raw", "--numstat", "-z", base, head)).stdout
    files = await asyncio.to_thread(parse_files, output.decode(errors="replace"), task_id)
    return Diff(
        base=base,
        head=head,
        files=files,
        additions=sum(file.additions for file in files),
        deletions=sum(file.deletions for file in files),
    )


async def patch_text(git: Git, diff: Diff, limit: int, *paths: str) -> tuple[str, bool]:
    """Gives the patch in whole lines up to `limit` bytes, and whether it was cut short."""
    if not (diff.base and diff.head):
        return "", False
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "patch")  # a patch may be larger than memory
        await git(*_DIFF, "--patch", f"--output={output}", diff.base, diff.head, "--", *paths)
        with output.open("rb") as file:
            text, truncated = file.read(limit), bool(file.read(1))
    return (text[: text.rfind(b"\n") + 1] if truncated else text).decode(errors="replace"), truncated


async def file_diff(git: Git, diff: Diff, file: ChangedFile) -> FileDiff:
    paths = list(filter(None, (file.old_path, file.path)))
    if any("\N{REPLACEMENT CHARACTER}" in path for path in paths):  # the real name is not valid UTF-8
        changed = await git.changed_paths(diff.base or "", diff.head or "")
        paths = [path for path in changed if shown_path(path) in paths]
    text, truncated = await patch_text(git, diff, LONGEST_FILE_PATCH, *paths)
    return FileDiff(file=file, hunks=await asyncio.to_thread(parse_hunks, text), truncated=truncated)


def with_objects_of(repository: Git, tree: Worktree) -> Git:
    """Gives a `Git` that also sees what an agent has committed or staged in its private git folder."""
    objects = tree.private_git / "objects"
    return repository.given({"GIT_OBJECT_DIRECTORY": str(objects)}) if objects.is_dir() else repository


async def latest_commit(repository: Git, tree: Worktree) -> str | None:
    """Gives the branch's tip in the worktree's private git folder, or None if no agent has the worktree."""
    if not tree.is_private:
        return None
    asked = (
        "-c",
        "protocol.file.allow=always",
        "ls-remote",
        str(tree.private_git),
        f"refs/heads/{tree.branch}",
    )
    return next(iter(await repository.words(*asked)), None)


async def snapshot(repository: Git, tree: Worktree, sandbox: GitSandbox) -> str:
    """Writes the worktree's files as a tree. Uses a copy of the index, so a working agent notices nothing."""
    shared = await repository.common_folder()
    with tempfile.TemporaryDirectory() as folder:
        index = await asyncio.to_thread(untrusted.copy, tree.git_folder / "index", Path(folder, "index"))
        places = {"GIT_DIR": shared, "GIT_WORK_TREE": tree.path, "GIT_INDEX_FILE": index}
        git = repository.within(sandbox).given({name: str(path) for name, path in places.items()})
        new = await asyncio.to_thread(
            Sorter(tree).work_among, await git.paths("ls-files", "--others", "--exclude-standard")
        )
        edited = [name for name in await git.paths("ls-files", "--modified") if not tree.is_copied(name)]
        if names := [name for name in (*new, *edited) if not name.endswith("/")]:
            await git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listed(names))
        staged = await git.paths("ls-files", "--", *tree.copied) if tree.copied else []
        known = await git.paths("ls-tree", "-r", "--name-only", tree.branch, "--", *staged) if staged else []
        if secret := sorted(set(staged) - set(known)):
            await git("update-index", "--force-remove", "-z", "--stdin", stdin=listed(secret))
        return (await git("write-tree")).text
