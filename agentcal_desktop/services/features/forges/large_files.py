"""Whether a fetch or a push has anything to do for Git LFS."""

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.services.git.command import Git

_ON = ("1", "true", "on", "yes", "t")  # as Git LFS reads its variables


async def are_checked_out(git: Git, commit: str) -> bool:
    """Whether a checkout of the commit would download objects. A user may have chosen to keep pointers."""
    smudge = (await git.attempt("config", "--get-regexp", r"^filter\.lfs\.(process|smudge)$")).text
    if not smudge or "--skip" in smudge or git.environment.get("GIT_LFS_SKIP_SMUDGE", "").lower() in _ON:
        return False
    return await _are_declared(git, commit) or await _are_stored(git)


async def may_need_upload(git: Git, commit: str) -> bool:
    if not await _are_stored(git):
        return False
    if not (await git.attempt("lfs", "version")).code:
        return True
    if await _are_declared(git, commit):
        raise Conflict("The repository uses Git LFS, but git-lfs is not installed. Install it, then retry.")
    return False


async def _are_declared(git: Git, commit: str) -> bool:
    return "filter=lfs" in (await git.attempt("cat-file", "blob", f"{commit}:.gitattributes")).text


async def _are_stored(git: Git) -> bool:
    storage = (await git.attempt("config", "--get", "lfs.storage")).text or "lfs"
    return (await git.common_folder() / storage / "objects").is_dir()
