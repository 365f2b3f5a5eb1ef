"""Reads a skill from one commit of a git repository. Nothing is checked out, so no hook or filter runs."""

import asyncio
import io
import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path, PurePosixPath

from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.domain.text import Text, joined
from agentcal_desktop.services.features.skills.bundle import (
    MAIN_FILE,
    Bundle,
    Content,
    Tally,
    bundle_of,
    is_litter,
    is_main_file,
)
from agentcal_desktop.services.git.command import Git

MOST_DOWNLOAD = 200 << 20
_LOOKS_REMOTE = re.compile(r"[\w+.-]*::|[\w+.-]+://|[^/\\]+@[^/\\]+:")
_ALLOWED = re.compile(
    r"https?://[^\s/@]+/\S+|file:///.+|ssh://(\w[\w.-]*@)?\w[\w.-]*(:\d+)?/\S+|\w[\w.-]*@\w[\w.-]*:[\w~/]\S*"
)


def is_address(source: str) -> bool:
    if not _LOOKS_REMOTE.match(source):
        return False
    if not _ALLOWED.fullmatch(source):
        raise Invalid(
            "source: give a folder, or an https, ssh or file address with no password or token in it."
        )
    return True


async def fetch(environment: dict[str, str], source: str, revision: str, folder: str) -> tuple[Bundle, str]:
    """Fetches a skill, and gives it with the commit that it was read from."""
    with tempfile.TemporaryDirectory(prefix="agentcal-skill-", ignore_cleanup_errors=True) as scratch:
        # The protocol list also covers redirects and rewritten URLs, so no transport helper is started.
        git = Git(Path(scratch), environment | {"GIT_ALLOW_PROTOCOL": "https:http:ssh:file"})
        await git("init", "--quiet", "--bare", "--template=")
        await _download(git, source, revision)
        if (commit := await git.commit_of("FETCH_HEAD")) is None:
            raise Invalid("commit: {revision} is not a commit.", revision=revision)
        listed = [line.split("\t", 1) for line in await git.paths("ls-tree", "-r", "-l", commit)]
        home = _home_of_skill([path for _, path in listed], folder)
        tally, blobs = Tally(), {}
        for facts, path in listed:
            if path.startswith(home) and not is_litter(name := path.removeprefix(home)):
                mode, _, blob, size = facts.split()
                tally.add(name, int(size) if size.isdecimal() else 0, int(mode, 8))
                blobs[name] = blob, mode == "100755"
        asked = "".join(f"{blob}\n" for blob, _ in blobs.values()).encode()
        answer = io.BytesIO((await git("cat-file", "--batch", stdin=asked)).stdout)
    files = {
        name: Content(answer.read(int(answer.readline().split()[2]) + 1)[:-1], executable)
        for name, (_, executable) in blobs.items()
    }
    return bundle_of(files, PurePosixPath(home or source.removesuffix(".git")).name), commit


async def _download(git: Git, source: str, revision: str) -> None:
    options = ("--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--keep")
    fetching = asyncio.ensure_future(git.attempt("fetch", *options, "--", source, revision))
    try:
        while not fetching.done():
            await asyncio.wait([fetching], timeout=0.2)
            if _downloaded(git.folder) > MOST_DOWNLOAD:
                raise Invalid(
                    "The repository is larger than {most_download} MB. Clone it, and install from the folder.",
                    most_download=MOST_DOWNLOAD >> 20,
                )
    finally:
        fetching.cancel()
        await asyncio.wait([fetching])
    if (fetched := fetching.result()).code:
        is_abbreviated = re.fullmatch(r"[0-9a-f]{4,39}", revision)
        parts = [
            Text("{revision} could not be fetched from {source}.", revision=revision, source=source),
            Text("Give a commit in full.") if is_abbreviated else None,
            Text("git says: {complaint}", complaint=fetched.complaint),
        ]
        raise Invalid(joined(" ", parts))


def _downloaded(repository: Path) -> int:
    with suppress(FileNotFoundError), os.scandir(repository / "objects" / "pack") as packs:
        return sum(pack.stat().st_size for pack in packs)
    return 0  # git has just renamed a pack


def _home_of_skill(paths: list[str], folder: str) -> str:
    """Finds the skill's folder in the repository, as a prefix of its files' paths."""
    wanted = "".join(f"{part}/" for part in PurePosixPath(folder.strip("/")).parts)
    split = (path.rpartition("/") for path in paths if path.startswith(wanted))
    homes = [above + slash for above, slash, name in split if is_main_file(name)]
    if wanted in homes or len(homes) == 1:
        return wanted if wanted in homes else homes[0]
    if not homes:
        raise Invalid(
            "There is no {main_file} in {folder} at that commit.",
            main_file=MAIN_FILE,
            folder=folder or Text("this repository"),
        )
    choices = ", ".join(home.rstrip("/").encode(errors="replace").decode() for home in homes[:40])
    raise Invalid(
        "folder: the repository has {count} skills. Name one: {choices}.", count=len(homes), choices=choices
    )
