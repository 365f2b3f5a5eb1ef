"""Reading a scratch folder, which has no commits to say what it holds or whether it changed."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path


def copy_folder(source: Path, target: Path) -> list[str]:
    """Replaces `target`, and gives the names copied. Links stay links; pipes and sockets are left out."""
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(parents=True, exist_ok=True)
    names = []
    for path in _files(source):
        name = path.relative_to(source)
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):  # stages share the folder, so another stage may delete a file
            shutil.copy2(path, target / name, follow_symlinks=False)
            names.append(name.as_posix())
    return names


def written_since(place: Path, moment: datetime) -> bool:
    """Whether a file, or any file under a folder, was written since the moment.

    The times of folders are ignored, because a sandbox makes and removes files.
    """
    for path in _files(place) if place.is_dir() else [place]:
        with suppress(OSError):
            status = path.lstat()
            if max(status.st_mtime, status.st_ctime) >= moment.timestamp():  # a move or `cp -p` keeps mtime
                return True
    return False


def _files(folder: Path) -> Iterator[Path]:
    """Yields the files and links under a folder, always in the same order. Links are not followed."""
    for parent, folders, files in os.walk(folder):
        folders.sort()
        for name in sorted(files + folders):
            if (path := Path(parent, name)).is_symlink() or path.is_file():
                yield path
