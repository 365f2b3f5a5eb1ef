"""A task's worktree: cut from its parents' commits, committed at the end, removed only if nothing is lost."""

import asyncio
import filecmp
import os
import re
import shutil
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.naming import BRANCH_PREFIX
from agentcal_desktop.domain.records import Project
from agentcal_desktop.runner.processes import RUN_MARKER
from agentcal_desktop.services.git import Git


@dataclass(frozen=True)
class Worktree:
    task_id: str
    project: Project
    path: Path
    branch: str
    copied: Sequence[str] = ()

    @property
    def git_folder(self) -> Path:
        return self.path / (self.path / ".git").read_text("utf-8").removeprefix("gitdir:").strip()

    @property
    def is_whole(self) -> bool:
        """A checkout ends by writing the index."""
        return (self.path / ".git").is_file() and (self.git_folder / "index").is_file()

    @property
    def commit_roots(self) -> list[str]:
        """What a commit writes to outside the worktree."""
        own = self.git_folder.resolve()
        shared = own.parent.parent
        refs = Path("refs", "heads", BRANCH_PREFIX)
        for folder in (shared / refs, shared / "logs" / refs):
            folder.mkdir(parents=True, exist_ok=True)  # packing refs removes it
        return [str(root) for root in (own, shared / "objects", shared / refs, shared / "logs" / refs)]

    @property
    def excludes(self) -> list[str]:
        return ["/" + re.sub(r"([\\*?\[ ])", r"\\\1", name) for name in self.copied]


@dataclass(frozen=True)
class Parent:
    title: str
    branch: str | None
    head_commit: str | None
    merge_commit: str | None = None  # holds its work in the base branch
    has_open_pull_request: bool = False


@dataclass(frozen=True)
class Cut:
    commit: str  # that work starts from
    conflicting: list[str]  # the parents' commits that are left for the agent to merge
    notes: list[str]  # for the log


def git_marker(task_id: str) -> str:
    """Marks the git commands run for a task, so that one left by a crash can be ended."""
    return f"git-{task_id}"


def remote_branch(project: Project, branch: str) -> str:
    upstream = project.upstream_remote if branch == project.base_branch else None
    return f"refs/remotes/{upstream or project.remote}/{branch}"


async def base_tip(repository: Git, project: Project) -> str | None:
    """For pull requests it is the remote's, as last fetched."""
    fetched = project.delivery == "pull_request" and await repository.commit_of(
        remote_branch(project, project.base_branch)
    )
    return fetched or await repository.tip(project.base_branch)


class Worktrees:
    def __init__(self, environment: dict[str, str]) -> None:
        self._environment = environment
        # git reads every worktree's files when it adds or removes one, and trips over a half-made one.
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def repository(self, tree: Worktree) -> Git:
        if not Path(tree.project.path).is_dir():
            raise Conflict(f"The repository is no longer at {tree.project.path}. Correct the project's path.")
        return Git(Path(tree.project.path), self._environment | {RUN_MARKER: git_marker(tree.task_id)})

    async def cut(self, tree: Worktree, parents: Sequence[Parent], resolves_conflicts: bool = False) -> Cut:
        """Safe to repeat after a crash."""
        repository, base_branch = self.repository(tree), tree.project.base_branch
        base = await base_tip(repository, tree.project)
        if base is None:
            raise Conflict(f'The base branch "{base_branch}" does not exist. Choose another for the project.')
        commits = {}
        for parent in parents:
            commit = parent.merge_commit and await repository.commit_of(parent.merge_commit)
            commit = commit or (parent.branch and await repository.tip(parent.branch))
            if commit := commit or (parent.head_commit and await repository.commit_of(parent.head_commit)):
                commits[commit] = parent.title
        made_branch = await self.check_out(tree, next(iter(commits), base))
        git, notes, conflicting = repository.at(tree.path), [], []
        if commits:
            git = await git.able_to_commit()
            for commit, title in commits.items():
                if (files := await _merge(git, commit, f"Merge: {title}")) and resolves_conflicts:
                    conflicting.append(commit)
                elif files:
                    if made_branch:
                        await self._discard(tree)
                    raise Conflict(
                        f'The work of "{title}" conflicts with that of another dependency in: {", ".join(files)}. '
                        "Merge one of their branches into the other, or remove a dependency, then retry."
                    )
            # A stacked pull request would show what is new in the base as its own change.
            is_stacked = len(parents) == 1 and parents[0].has_open_pull_request
            if not is_stacked and (files := await _merge(git, base, f"Merge {base_branch}")):
                notes.append(f"Left out the latest of {base_branch}, which conflicts in: {', '.join(files)}")
        return Cut((await git("rev-parse", "HEAD")).text, conflicting, notes)

    async def take_in(self, tree: Worktree, commit: str, rebase: bool = False) -> list[str] | None:
        """Gives the files that conflict, with the merge left open. None if another merge is open already."""
        git = await (await self.inside(tree)).able_to_commit()
        if rebase and await git.current_branch() is None:  # a crash cut it short
            await git.attempt("rebase", "--abort")
            await git("checkout", "--quiet", tree.branch)
        if open_merge := await git.commit_of("MERGE_HEAD"):
            return await _unmerged(git) if open_merge == commit else None
        _, head = await self.commit(tree, "Save unfinished work")
        if rebase and await _rebase(git, head, commit):
            return []
        return await _merge(git, commit, f"Merge {commit[:12]}", keep_conflicts=True)

    async def check_out_to_read(self, tree: Worktree, commit: str) -> None:
        await self.remove_folder(tree)
        async with self._locks[tree.project.path]:
            await self.repository(tree)("worktree", "add", "--quiet", "--detach", str(tree.path), commit)

    async def remove_folder(self, tree: Worktree) -> None:
        """Whatever it holds."""
        async with self._locks[tree.project.path]:
            await self.repository(tree).attempt("worktree", "remove", "--force", "--force", str(tree.path))

    async def check_out(self, tree: Worktree, start: str) -> bool:
        """Makes the folder unless it is there. A branch that exists is never moved. True if it was made."""
        repository = self.repository(tree)
        async with self._locks[tree.project.path]:
            if not tree.is_whole and (tree.path / ".git").is_file():
                # The repository may have moved.
                await repository.attempt("worktree", "repair", str(tree.path))
            if tree.is_whole:
                if (tree.git_folder / "MERGE_HEAD").exists():
                    await repository.at(tree.path)("merge", "--abort")
                return False
            if tree.path.exists():
                tree.path.rename(tree.path.with_name(f"{tree.path.name}-damaged-{time.time():.0f}"))
            tree.path.parent.mkdir(parents=True, exist_ok=True)
            if await repository.tip(tree.branch):
                # The folder has gone, but git may still have a record of it.
                await repository.attempt("worktree", "remove", "--force", "--force", str(tree.path))
                await repository("worktree", "add", "--quiet", str(tree.path), tree.branch)
                return False
            await repository(
                "worktree", "add", "--quiet", "--no-track", "-b", tree.branch, str(tree.path), start
            )
            return True

    async def copy_files(self, tree: Worktree) -> list[str]:
        copied = await asyncio.to_thread(_copy, Path(tree.project.path), tree.path, tree.project.copy_files)
        git = self.repository(tree).at(tree.path)
        if copied and (tracked := await git.paths("ls-files", "--", *copied)):
            await git("update-index", "--skip-worktree", "-z", "--stdin", stdin=listed(tracked))
        return copied

    async def commit(self, tree: Worktree, message: str, required: Sequence[str] = ()) -> tuple[str, str]:
        """Commits what the agent left. Gives the branch that holds the work, and its tip."""
        if not tree.is_whole:
            raise Conflict(
                f"The worktree {tree.path} is gone or damaged. Retry to make it again from its branch."
            )
        git = await self.inside(tree)
        is_merging = (tree.git_folder / "MERGE_HEAD").exists()
        if unmerged := [name for name in await _unmerged(git) if _has_conflict_markers(tree.path / name)]:
            raise Conflict(
                f"The agent left a merge unfinished in: {', '.join(unmerged)}. Retry to let it finish."
            )
        branch = tree.branch
        if await git.current_branch() != branch:  # the agent went elsewhere
            if await git.tip(branch) and not await git.contains("HEAD", f"refs/heads/{branch}"):
                branch = f"{branch}-{(await git('rev-parse', '--short', 'HEAD')).text}"
            await git("checkout", "--quiet", "-B", branch)
        from_stdin = ("--pathspec-from-file=-", "--pathspec-file-nul")
        changed = await git.paths("ls-files", "--others", "--modified", "--exclude-standard")
        changed += [name for name in required if (tree.path / name).is_file()]  # even if git ignores them
        # A path that ends in a slash is another repository, whose files git cannot take.
        if changed := [path for path in changed if not (is_copied(tree, path) or path.endswith("/"))]:
            await git("add", "--all", "--force", *from_stdin, stdin=listed(changed))
        staged = await git.paths("diff", "--cached", "--name-only", "--no-renames")
        if secret := [path for path in staged if is_copied(tree, path)]:
            await git("reset", "--quiet", *from_stdin, stdin=listed(secret))
        if len(staged) > len(secret) or is_merging:
            await (await git.able_to_commit())(
                "commit", "--quiet", "--cleanup=whitespace", "--file=-", stdin=message.encode()
            )
        return branch, (await git("rev-parse", "HEAD")).text

    async def remove_if_safe(self, tree: Worktree, kept_in: str | None = None) -> bool:
        """Uncommitted work keeps the folder, and unmerged commits keep the branch. True if the folder went.

        Commits count as merged if the base branch has them, or `kept_in`.
        """
        repository = self.repository(tree)
        if not tree.is_whole:
            return False
        git = await self.inside(tree)
        if await git.current_branch() != tree.branch or await _holds_repositories(git):
            return False
        changes = await git.paths("status", "--porcelain", "--no-renames", "--untracked-files=all")
        if any(not is_copied(tree, change[3:]) for change in changes):
            return False
        if not await asyncio.to_thread(_copies_are_unchanged, tree):
            return False
        async with self._locks[tree.project.path]:
            await repository("worktree", "remove", "--force", str(tree.path))
            for keeper in filter(None, (kept_in, await base_tip(repository, tree.project))):
                if await repository.knowing_rewrites.contains(keeper, f"refs/heads/{tree.branch}"):
                    await repository.attempt("branch", "-D", tree.branch)
        return True

    def lock(self, project: Project) -> asyncio.Lock:
        """For other work that reads the list of worktrees, as a fetch does."""
        return self._locks[project.path]

    async def inside(self, tree: Worktree) -> Git:
        """An agent can point its worktree at another repository, whose configuration would then run."""
        repository = self.repository(tree)
        git = repository.at(tree.path)
        if await git.common_folder() != await repository.common_folder():
            raise Conflict(
                f"The worktree {tree.path} no longer belongs to {tree.project.path}. Move it away."
            )
        return git

    async def _discard(self, tree: Worktree) -> None:
        repository = self.repository(tree)
        async with self._locks[tree.project.path]:
            await repository("worktree", "remove", "--force", str(tree.path))
            await repository("branch", "-D", tree.branch)


async def _unmerged(git: Git) -> list[str]:
    return await git.paths("diff", "--name-only", "--diff-filter=U")


def _has_conflict_markers(file: Path) -> bool:
    return file.is_file() and bool(re.search(rb"^(<{7}|>{7}) ", file.read_bytes(), re.MULTILINE))


async def _merge(git: Git, commit: str, message: str, keep_conflicts: bool = False) -> list[str]:
    """Gives the files that conflict."""
    merged = await git.knowing_rewrites.attempt(
        "merge", "--quiet", "--ff", "--no-edit", "--no-verify-signatures", "-m", message, commit
    )
    if not merged.code:
        return []
    files = await _unmerged(git)
    if not (files and keep_conflicts):
        await git.attempt("merge", "--abort")
    if not files:
        raise Conflict(f"git merge failed in {git.folder}: {merged.complaint}")
    return files


async def _rebase(git: Git, head: str, onto: str) -> bool:
    """False, with nothing changed, if it conflicts or would flatten a merge."""
    fork = await git.knowing_rewrites.merge_base(head, onto)
    if fork in (onto, head, "") or (await git("rev-list", "--merges", "-1", f"{fork}..{head}")).text:
        return False
    # On a commit rather than on the branch, which moves only once the rewrite is on record.
    branch = await git.current_branch() or ""
    if (await git.attempt("rebase", "--quiet", "--no-update-refs", "--onto", onto, fork, head)).code:
        await git.attempt("rebase", "--abort")
        await git("checkout", "--quiet", branch)
        return False
    await git.record_rewrite((await git("rev-parse", "HEAD")).text, head)
    await git("checkout", "--quiet", "-B", branch)
    return True


async def _holds_repositories(git: Git) -> bool:
    """Submodules and nested clones have commits of their own, which the branch does not keep."""
    links = (entry for entry in await git.paths("ls-files", "--stage") if entry.startswith("160000"))
    return any((git.folder / link.partition("\t")[2] / ".git").exists() for link in links)


def listed(paths: Sequence[str]) -> bytes:
    return b"\0".join(map(os.fsencode, paths))


def is_copied(tree: Worktree, path: str) -> bool:
    return any(path == name or path.startswith(f"{name}/") for name in tree.copied)


def _copy(source: Path, target: Path, patterns: Sequence[str]) -> list[str]:
    copied = []
    for pattern in patterns:
        for found in [source / pattern] if (source / pattern).exists() else sorted(source.glob(pattern)):
            name = found.relative_to(source)
            copy = target / name
            if ".git" in name.parts or not copy.parent.resolve().is_relative_to(target.resolve()):
                continue  # a link in the branch must not lead the copy out of the worktree
            copy.parent.mkdir(parents=True, exist_ok=True)
            if copy.is_symlink():
                copy.unlink()
            if found.is_dir():
                shutil.copytree(found, copy, dirs_exist_ok=True, ignore_dangling_symlinks=True)
            else:
                shutil.copy2(found, copy)
            copied.append(name.as_posix())
    return copied


def _copies_are_unchanged(tree: Worktree) -> bool:
    copies = (path for name in tree.copied for path in [tree.path / name, *(tree.path / name).rglob("*")])
    names = [path.relative_to(tree.path) for path in copies if path.is_file()]
    return len(filecmp.cmpfiles(tree.path, tree.project.path, names)[0]) == len(names)
