"""Handles files that confined code can write. No link is followed, since a link could lead anywhere."""

import errno
import os
import shutil
import stat
from contextlib import ExitStack, suppress
from io import BufferedReader
from pathlib import Path

_READ = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def open_inside(root: Path, relative: str) -> BufferedReader:
    """Like `open_file`, and also refuses a link or `..` on the way down from `root`, which is trusted."""
    *folders, name = parts = Path(relative).parts
    if ".." in parts or (root / relative).resolve() != root.resolve().joinpath(relative.lstrip("/")):
        raise OSError(errno.ELOOP, "Leads out of its folder", relative)
    if os.open not in os.supports_dir_fd:
        return open_file(root / relative)
    with ExitStack() as stack:  # one step at a time, as a running agent could swap a folder for a link
        folder = None
        for step in (str(root.resolve()), *folders):
            stack.callback(os.close, folder := os.open(step, _READ, dir_fd=folder))
        return open_file(Path(name), folder)


def open_file(path: Path, dir_fd: int | None = None) -> BufferedReader:
    """Opens a plain file for reading. Raises OSError for a link or any other kind of file."""
    file = open(path, "rb", opener=lambda name, _: os.open(name, _READ, dir_fd=dir_fd))  # noqa: SIM115
    if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        file.close()
        raise OSError(errno.EINVAL, "Not a plain file", str(path))
    return file


def copy(source: Path, target: Path) -> Path:
    """Copies a plain file with its timestamps, which git uses to tell whether an index is stale."""
    with open_file(source) as old:
        target.unlink(missing_ok=True)
        with target.open("xb") as new:
            shutil.copyfileobj(old, new)
        times = os.fstat(old.fileno())
    os.utime(target, ns=(times.st_atime_ns, times.st_mtime_ns))
    return target


def plain_folder(path: Path) -> Path:
    """Makes the folder, in place of any link: a sandbox that opens a link would open what it leads to."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
    path.mkdir(parents=True, exist_ok=True)
    return path


def remove_links(git_folder: Path) -> None:
    """Removes all links from a git folder. Git needs none, and AgentCal never runs a set-up's linked hooks."""
    with suppress(FileNotFoundError), os.scandir(git_folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                remove_links(Path(entry))
            elif not entry.is_file(follow_symlinks=False):
                Path(entry).unlink(missing_ok=True)
