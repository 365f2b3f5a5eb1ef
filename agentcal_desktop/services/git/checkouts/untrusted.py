"""Files in folders that confined code can write. A link there could lead AgentCal anywhere, so none is followed."""

import errno
import os
import shutil
import stat
from contextlib import suppress
from io import BufferedReader
from pathlib import Path

_READ = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def open_file(path: Path) -> BufferedReader:
    """Raises OSError unless it is a plain file."""
    file = os.fdopen(os.open(path, _READ), "rb")
    if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        file.close()
        raise OSError(errno.EINVAL, "Not a plain file", str(path))
    return file


def copy(source: Path, target: Path) -> Path:
    """With its times, by which git judges an index."""
    with open_file(source) as old:
        target.unlink(missing_ok=True)
        with target.open("xb") as new:
            shutil.copyfileobj(old, new)
        times = os.fstat(old.fileno())
    os.utime(target, ns=(times.st_atime_ns, times.st_mtime_ns))
    return target


def remove_links(git_folder: Path) -> None:
    """Git needs none. A set-up's hooks are often links, and AgentCal never runs those."""
    with suppress(FileNotFoundError), os.scandir(git_folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                remove_links(Path(entry))
            elif not entry.is_file(follow_symlinks=False):
                Path(entry).unlink(missing_ok=True)
