"""Commits an agent's uncommitted work, and removes from its commits the files that no branch may hold."""

import asyncio
import tempfile
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from agentcal_desktop.domain.diffs import named
from agentcal_desktop.domain.landing import LeftOutReason
from agentcal_desktop.services.git.checkouts import keeping, readiness, submodules, trees, untrusted
from agentcal_desktop.services.git.checkouts.authoring import Author, MessageRefused
from agentcal_desktop.services.git.checkouts.history import message_of
from agentcal_desktop.services.git.checkouts.leftovers import LARGEST_FILE, Sorter, Survey, is_fixture
from agentcal_desktop.services.git.checkouts.pre_commit import HOOK_REPAIRS, PreCommit
from agentcal_desktop.services.git.checkouts.private_git import Start, put_index
from agentcal_desktop.services.git.checkouts.worktree import HookRefused, Worktree
from agentcal_desktop.services.git.command import Git, listed


class EditsRefused(HookRefused):
    """The pre-commit hook refuses edits to existing files. The agent gets one chance to fix them."""


@dataclass(frozen=True, kw_only=True)
class Request:
    message: str
    required: Sequence[str] = ()  # committed even if git ignores them
    check_writes: Collection[str] = ()
    foundations: Sequence[str] = ()  # others' commits, which must stay in the branch's history
    leave_out_refused_edits: bool = True


@dataclass(frozen=True)
class Committed:
    head: str
    left_out: dict[str, str]
    notes: list[str]  # for the log


class Committer:
    """Commits a worktree's work once. Neither the branch nor the index changes until the last step."""

    def __init__(self, git: Git, hooked: Git, users_checkout: Path, tree: Worktree, request: Request) -> None:
        """`git` and `hooked` both run in the worktree; `hooked` has the user's hooks."""
        self._git, self._hooked, self._tree, self._request = git, hooked, tree, request
        self._sorter = Sorter(tree, users_checkout, request.required, request.check_writes)
        self._users_checkout = users_checkout
        self._left_out: dict[str, str] = {}
        self._notes: list[str] = []

    async def commit(self) -> Committed:
        git, tree = self._git, self._tree
        readiness.require_no_operation(tree)
        entries = await readiness.unusual_entries(git)
        await readiness.require_resolved(git, entries)
        await readiness.return_to_branch(git, tree)
        self._head = (await git("rev-parse", "HEAD")).text
        self._start = Start.of(tree) if tree.is_private else Start(self._head, {})
        if tree.is_private:
            await readiness.require_nothing_elsewhere(git, tree, self._start)
        survey = await self._survey(entries)
        await readiness.require_submodules_deliverable(git, survey.work, self._start.head)
        self._left_out |= survey.left_out
        head = self._head
        if survey.work or head != self._start.head or (tree.git_folder / "MERGE_HEAD").exists():
            with tempfile.TemporaryDirectory() as folder:
                self._index = untrusted.copy(tree.git_folder / "index", Path(folder, "index"))
                head = await self._make_commit([path for path in survey.work if path not in survey.removed])
                await git("update-ref", "-m", "AgentCal: commit the work", "HEAD", head, self._head)
                put_index(self._index, tree.git_folder)
        await git("reset", "--quiet", "--no-refresh")
        return Committed(head, keeping.still_kept(tree) | self._left_out, self._notes)

    async def _survey(self, entries: list[readiness.Entry]) -> Survey:
        git, tree = self._git, self._tree
        hidden = [
            entry.path
            for entry in entries
            if entry.tag in "hSs" and not tree.is_copied(entry.path) and (tree.path / entry.path).is_file()
        ]
        for option in ("--no-assume-unchanged", "--no-skip-worktree") if hidden else ():
            await git("update-index", option, "-z", "--stdin", stdin=listed(hidden))
        declared = await submodules.declared(git)
        if links := [
            entry.path
            for entry in entries
            if entry.mode == readiness.GITLINK and entry.path not in declared
            if (tree.path / entry.path).is_dir() and any((tree.path / entry.path).iterdir())
        ]:
            await git("update-index", "--force-remove", "-z", "--stdin", stdin=listed(links))
        while True:
            survey = await self._sorter.survey(git, self._start.head)
            nested = [
                path for path in survey.work if path.endswith("/") and (tree.path / path / ".git").exists()
            ]
            if not (nested := [path for path in nested if path.rstrip("/") not in declared]):
                return survey
            for path in nested:  # git takes no file from a folder that is a repository itself
                await asyncio.to_thread(keeping.keep, tree, f"{path}.git")
                self._left_out[f"{path}.git"] = LeftOutReason.REPOSITORY

    async def _make_commit(self, work: list[str]) -> str:
        git, start = self._git, self._start.head
        merging = (
            await git.commit_of("MERGE_HEAD") if (self._tree.git_folder / "MERGE_HEAD").exists() else None
        )
        others = [merging] if merging and not await git.contains(self._head, merging) else []
        files = await self._stage([path.rstrip("/") for path in work])
        own = await self._own_commits(await git.scratch_commit(files, self._head, *others))
        changes = await trees.changes_in(git, (commit for commit, *_ in own))
        await readiness.require_no_markers(git, start, files, set(changes))
        if any(
            not blob.strip("0") for one in changes.values() for blob in one.blobs
        ):  # something was deleted
            words = await git.paths("diff-tree", "-r", "-M", "--diff-filter=R", "--name-status", start, files)
            for old, new in zip(words[1::3], words[2::3], strict=True):
                if old in changes and new in changes:
                    changes[new].is_new, changes[new].renamed_from = False, old
        unwanted = await self._unwanted(changes)
        await asyncio.to_thread(readiness.require_no_links_into_home, self._tree, changes.keys() - unwanted)
        if self._hooked.has_hook("pre-commit"):
            files, refused = await self._ask_hook(files, changes, sorted(changes.keys() - unwanted))
            unwanted |= refused
        author, head = await Author.of(self._hooked), self._head
        if unwanted:
            blobs = {path: changes[path].blobs for path in unwanted}
            head = await self._rewrite(author, blobs)
            files = await self._without(files, head, blobs)
        if author.signs:
            head = await author.signed(head, await self._own_commits(head))
        try:
            if others or files != await git.tree_of(head):
                head = await author.commit(files, [head, *others], self._request.message)
            return await self._restore_foundations(author, head, files)
        except MessageRefused as refusal:
            raise HookRefused(
                "{refusal}\nCommit your work yourself, with a message that it accepts.", refusal=refusal
            ) from None

    async def _stage(self, paths: list[str]) -> str:
        return await trees.stage(self._git.given({"GIT_INDEX_FILE": str(self._index)}), paths)

    async def _own_commits(self, tip: str) -> list[list[str]]:
        """Lists the agent's commits, the oldest first, each followed by its parents."""
        asked = ("rev-list", "--ignore-missing", "--stdin", "--reverse", "--topo-order", "--parents", tip)
        found = await self._git(*asked, "--not", "--remotes", stdin=self._start.exclusions)
        return [line.split() for line in found.text.splitlines()]

    async def _unwanted(self, changes: Mapping[str, trees.Change]) -> set[str]:
        await self._sorter.learn_tracked_caches(self._git, self._start.head, changes)
        found = await asyncio.to_thread(
            lambda: {path: self._sorter.not_the_agents(path, one.is_new) for path, one in changes.items()}
        )
        counts = Counter(found.values())
        for name, why in filter(None, counts):
            if why is LeftOutReason.CACHE and is_fixture(self._tree.path / name, counts[name, why]):
                found = {path: other for path, other in found.items() if other != (name, why)}
                self._left_out.pop(name, None)
        unwanted = {path for path, other in found.items() if other}
        others = filter(None, found.values())
        self._left_out |= {name: why for name, why in others if why is not LeftOutReason.COPIED}
        new = [(path, blob) for path in changes.keys() - unwanted for blob in changes[path].blobs]
        new = [
            (path, blob) for path, blob in new if changes[path].is_new and path not in self._request.required
        ]
        asked = "".join(f"{blob}\n" for _, blob in new).encode()
        sizes = (await self._git("cat-file", "--batch-check=%(objectsize)", stdin=asked)).text.splitlines()
        for (path, _), size in zip(new, sizes, strict=True):
            if size.isdecimal() and int(size) > LARGEST_FILE:
                unwanted.add(path)
                if (self._tree.path / path).exists():
                    self._left_out[path] = LeftOutReason.TOO_LARGE
        return unwanted

    async def _ask_hook(
        self, files: str, changes: dict[str, trees.Change], paths: list[str]
    ) -> tuple[str, set[str]]:
        """Runs the pre-commit hook. Gives the tree with the hook's repairs, and the paths that it refuses."""
        for repairs in range(HOOK_REPAIRS + 1):
            differing = await trees.differences(self._git, self._start.head, files)
            entries = {path: differing[path][1] for path in paths if path in differing}
            hook = PreCommit(self._hooked, self._users_checkout, self._index, self._start.head, entries)
            is_accepted = not entries or await hook.accepts(list(entries))
            present = [
                path for path in entries if (self._tree.path / path).is_file() and entries[path][0] != "0"
            ]
            if repairs == HOOK_REPAIRS or (repaired := await self._stage(present)) == files:
                break
            files = repaired
        if is_accepted:
            return files, set()
        refused = await hook.refused_among(list(entries))
        if not self._request.leave_out_refused_edits and not all(changes[path].is_new for path in refused):
            raise EditsRefused(
                "The repository's pre-commit hook refuses {files}. Mend what it names: "
                "what it still refuses will be left out of the branch. It says:\n{complaint}",
                files=named(refused),
                complaint=hook.complaint,
            )
        for path in refused:
            changes[path].blobs.add(entries[path].split()[1])
        self._left_out |= dict.fromkeys(refused, LeftOutReason.HOOK)
        self._notes.append(f"The pre-commit hook refuses {named(refused)}. It says: {hook.complaint}")
        return files, {*refused, *filter(None, (changes[path].renamed_from for path in refused))}

    async def _rewrite(self, author: Author, unwanted: Mapping[str, set[str]]) -> str:
        """Rewrites the agent's commits without the unwanted blobs, and drops commits that become empty."""
        git, rewritten = self._git, dict[str, str]()
        for commit, *old_parents in await self._own_commits(self._head):
            parents = [rewritten.get(parent, parent) for parent in old_parents] or [self._start.head]
            before = await git.tree_of(commit)
            files = await self._without(before, parents[0], unwanted)
            if (files, parents) == (before, old_parents):
                continue
            is_empty = len(parents) == 1 and files == await git.tree_of(parents[0])
            rewritten[commit] = parents[0] if is_empty else await author.recommit(commit, files, parents)
        return rewritten.get(self._head, self._head)

    async def _without(self, files: str, parent: str, unwanted: Mapping[str, set[str]]) -> str:
        """Gives the tree `files` with each unwanted blob replaced by the parent's version of that file."""
        undone = {
            path: old
            for path, (old, new) in (await trees.differences(self._git, parent, files)).items()
            if new.split()[1] in unwanted.get(path, ())
        }
        return await trees.edited(self._git, files, undone)

    async def _restore_foundations(self, author: Author, head: str, files: str) -> str:
        """Puts the request's foundations back into the branch's history, if the agent dropped them.

        An agent that amends or rebases others' commits makes copies of them, which would pass for its own.
        """
        git = self._git
        if await git.contains(head, self._start.head):
            return head
        lost = [
            commit
            for commit in self._request.foundations
            if await git.contains(self._start.head, commit) and not await git.contains(head, commit)
        ]
        if not lost:
            return head
        own = await self._own_commits(head)
        held = {parent for _, *parents in own for parent in parents} - {commit for commit, *_ in own}
        parents = await git.words("merge-base", "--independent", *lost, *(held if own else [head]))
        return await author.commit(files, parents, await message_of(git, head), self._request.message)
