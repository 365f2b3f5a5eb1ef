"""Brings others' commits into a worktree's branch."""

from collections.abc import Collection

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.services.git.checkouts import history, keeping
from agentcal_desktop.services.git.checkouts.authoring import Author
from agentcal_desktop.services.git.checkouts.worktree import Worktree
from agentcal_desktop.services.git.command import Git


async def unmerged(git: Git) -> list[str]:
    return await git.paths("diff", "--name-only", "--diff-filter=U")


async def merge(git: Git, commit: str, message: str, keep_conflicts: bool = False) -> list[str]:
    """Merges the commit into HEAD, and gives the files that conflict."""
    before = (await git("rev-parse", "HEAD")).text
    merged = await git.knowing_rewrites.attempt(
        "merge", "--quiet", "--ff", "--no-edit", "--no-verify-signatures", "-m", message, commit
    )
    if not merged.code:
        await _sign(git, before, commit)
        return []
    files = await unmerged(git)
    if not (files and keep_conflicts):
        await git.attempt("merge", "--abort")
    if not files:
        raise Conflict(
            "git merge failed in {folder}: {complaint}", folder=git.folder, complaint=merged.complaint
        )
    return files


async def rebase(git: Git, head: str, onto: str) -> bool:
    """Rebases the branch. Gives False, with nothing changed, if that would conflict or flatten a merge."""
    fork = await git.knowing_rewrites.merge_base(head, onto)
    if fork in (onto, head, "") or (await git("rev-list", "--merges", "-1", f"{fork}..{head}")).text:
        return False
    # Rebase a detached commit, so that the branch moves only once the rewrite is recorded.
    branch = await git.current_branch() or ""
    if (await git.attempt("rebase", "--quiet", "--no-update-refs", "--onto", onto, fork, head)).code:
        await git.attempt("rebase", "--abort")
        await git("checkout", "--quiet", branch)
        return False
    await _sign(git, onto)
    await git.record_rewrite((await git("rev-parse", "HEAD")).text, head)
    await git("checkout", "--quiet", "-B", branch)
    return True


async def _sign(git: Git, *known: str) -> None:
    """Signs the commits that git has just made on HEAD, if the user signs commits."""
    if (author := await Author.of(git)).signs:
        made = await git("rev-list", "--reverse", "--topo-order", "--parents", "HEAD", "--not", *known)
        if commits := [line.split() for line in made.text.splitlines()]:
            await git("update-ref", "HEAD", await author.signed(commits[-1][0], commits), commits[-1][0])


async def fetch_missing(repository: Git, remote: str, old: str | None, new: str) -> None:
    """Fetches the files that a partial clone or Git LFS lacks, since confined git has no network.

    Without `old`, fetches all the files of `new`.
    """
    shared = await repository.common_folder()
    if any((shared / "objects" / "pack").glob("*.promisor")):
        listed = await repository.attempt("rev-list", "--objects", "--missing=print", f"{new}^{{tree}}")
        if b"\n?" in listed.stdout:
            commits = [old, new] if old else ["--root", await repository.scratch_commit(new)]
            await repository.attempt("diff-tree", "-r", "--shortstat", *commits)
    if (shared / "lfs" / "objects").is_dir():
        await repository.attempt("lfs", "fetch", remote, new)


async def shed(git: Git, head: str, onto: str, foreign: Collection[str]) -> bool:
    """Moves the branch's own commits onto `onto`, without the foreign commits. False if that conflicts."""
    files, conflicts = await git.merged_tree(await history.as_if_merged(git, onto, foreign), head)
    if not conflicts:
        message = await history.message_of(git, head)
        own = await history.replay(await Author.of(git), head, onto, foreign, files, message)
        await git("reset", "--quiet", "--keep", own)
    return not conflicts


async def make_way(git: Git, tree: Worktree, commit: str, left_out: dict[str, str]) -> dict[str, str]:
    """Moves aside the left-out files that `commit` tracks, and gives the updated `left_out`.

    Otherwise git would overwrite those files, or refuse to merge.
    """
    if not left_out:
        return left_out
    result = dict(left_out)
    for path in await git.changed_paths("HEAD", commit):
        listed_as = next(
            (one for one in left_out if path == one or path.startswith(one.rstrip("/") + "/")), ""
        )
        if not listed_as or tree.is_copied(path) or not (tree.path / path).is_file():
            continue
        if not await git.paths("ls-files", "--", path):
            keeping.keep(tree, path, path + keeping.SUPERSEDED)
            result[path + keeping.SUPERSEDED] = left_out[listed_as]
            result.pop(path, None)
    return result
