"""Takes files out of a task's own commits, so that no way of merging puts them in the base's history."""

from collections.abc import Collection, Sequence

from agentcal_desktop.services.git.checkouts import history, trees
from agentcal_desktop.services.git.checkouts.authoring import Author
from agentcal_desktop.services.git.command import Git


async def without(author: Author, head: str, others: Collection[str], paths: Collection[str]) -> str:
    """Rewrites the commits that `head` has and `others` lack, as if they had never touched the paths.

    Gives the new head. A commit that becomes empty is left out.
    """
    git, rewritten = author.git, dict[str, str]()
    commits = await _own_commits(git, head, others)
    changes = await trees.changes_in(git, (commit for commit, *_ in commits))
    if changes.keys().isdisjoint(paths):
        return head
    unwanted = {*paths, *await _former_names(git, head, changes, paths)}
    for commit, *old_parents in commits:
        parents = [rewritten.get(parent, parent) for parent in old_parents]
        if len(parents) > 1 and parents != old_parents:
            needed = await git.words("merge-base", "--independent", *parents)
            parents = [parent for parent in dict.fromkeys(parents) if parent in needed]
        inherited, conflicts = await _inherited(git, parents)
        undone = {
            path: old
            for path, (old, _) in (await trees.differences(git, inherited, commit)).items()
            if path in unwanted and path not in conflicts
        }
        if undone or parents != old_parents:
            files = await trees.edited(git, commit, undone)
            is_empty = len(parents) == 1 and files == inherited
            rewritten[commit] = parents[0] if is_empty else await author.recommit(commit, files, parents)
    return rewritten.get(head, head)


async def restoring(git: Git, head: str, kept: str, paths: Collection[str]) -> tuple[str, list[str]]:
    """Applies to `head` what the commit `kept` does to the paths. Gives the tree, and the files that conflict."""
    change = await trees.differences(git, f"{kept}^", kept)
    files = await trees.edited(git, f"{kept}^", {path: change[path][1] for path in paths if path in change})
    return await history.apply_change(git, f"{kept}^", files, head)


async def _own_commits(git: Git, head: str, others: Collection[str]) -> list[list[str]]:
    """Lists the commits, the oldest first, each followed by its parents."""
    asked = ("rev-list", "--ignore-missing", "--stdin", "--reverse", "--topo-order", head)
    exclusions = "".join(f"^{commit}\n" for commit in others).encode()
    unlanded = set(await git.knowing_rewrites.words(*asked, stdin=exclusions))  # a squash lands commits too
    lines = (await git(*asked, "--parents", stdin=exclusions)).text.splitlines()
    return [words for words in map(str.split, lines) if words[0] in unlanded]


async def _former_names(
    git: Git, head: str, changes: dict[str, trees.Change], paths: Collection[str]
) -> set[str]:
    """Gives the paths that came and went on the branch, and held the same content as one of `paths`."""
    blobs = {blob for path in paths if path in changes for blob in changes[path].blobs if blob.strip("0")}
    alike = {path for path, one in changes.items() if one.is_new and one.blobs & blobs}.difference(paths)
    return alike and alike.difference(await git.paths("ls-tree", "-r", "--name-only", head))


async def _inherited(git: Git, parents: Sequence[str]) -> tuple[str, list[str]]:
    """Gives the tree of a commit that adds nothing to these parents, and the files in which they conflict."""
    if not parents:
        return (await git("mktree")).text, []
    merged, conflicts = parents[0], list[str]()
    for other in parents[1:]:
        files, found = await git.merged_tree(merged, other)
        merged, conflicts = await git.scratch_commit(files, merged, other), conflicts + found
    return await git.tree_of(merged), conflicts
