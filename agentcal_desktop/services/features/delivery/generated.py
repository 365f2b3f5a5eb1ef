"""Which changed files a program wrote. The base says so, so that a change cannot mark itself as one."""

import io
import posixpath
import re
import tempfile
from dataclasses import replace
from pathlib import Path

from agentcal_desktop.domain.diffs import ChangedFile
from agentcal_desktop.services.git.command import Git, listed

_ATTRIBUTE = "linguist-generated"
_KNOWN_NAMES = re.compile(
    r"""package-lock\.json | npm-shrinkwrap\.json | pnpm-lock\.yaml | packages\.lock\.json | bun\.lockb?
    | (yarn|deno|Cargo|poetry|uv|pdm|pixi|Pipfile|requirements[\w-]*|Gemfile|composer|Podfile|pubspec|mix|flake)\.lock
    | go(\.work)?\.sum | Package\.resolved | gradle\.lockfile | \.terraform\.lock\.hcl | pylock\.toml
    | .+[.-]min\.(js|mjs|css) | .+\.(js|mjs|css)\.map""",
    re.VERBOSE,
)


async def with_generated(git: Git, base: str, files: list[ChangedFile]) -> list[ChangedFile]:
    """Marks the generated files, and gives those and the binary files their sizes."""
    paths = {path for file in files for path in (file.path, file.old_path) if path}
    said = await _attribute(git, base, paths) if paths else {}
    generated = {path for path in paths if said.get(path, _KNOWN_NAMES.fullmatch(path.rpartition("/")[2]))}
    # A file that is renamed to a lock file's name is not one.
    marked = {
        file.path for file in files if file.path in generated and (file.old_path or file.path) in generated
    }
    blobs = {
        file.path: file.blobs[1] or file.blobs[0] for file in files if file.binary or file.path in marked
    }
    if not blobs:
        return files
    asked = "".join(f"{blob}\n" for blob in blobs.values()).encode()
    answers = (await git("cat-file", "--batch-check=%(objectsize)", stdin=asked)).text.splitlines()
    sizes = {path: int(size) if size.isdigit() else None for path, size in zip(blobs, answers, strict=True)}
    return [
        replace(file, generated=file.path in marked, size=sizes[file.path]) if file.path in sizes else file
        for file in files
    ]


async def _attribute(git: Git, base: str, paths: set[str]) -> dict[str, bool]:
    """Gives what the base's `.gitattributes` files say of the paths, where they say anything."""
    if not (entries := await _files_that_set_it(git, base, paths)):
        return {}
    with tempfile.TemporaryDirectory() as folder:  # before git 2.40, only an index can stand in for a commit
        git = git.given({"GIT_INDEX_FILE": str(Path(folder, "index"))})
        await git("-c", "core.splitIndex=false", "update-index", "-z", "--index-info", stdin=listed(entries))
        output = await git("check-attr", "--cached", "-z", "--stdin", _ATTRIBUTE, stdin=listed(paths))
    words = output.stdout.decode(errors="replace").split("\0")
    pairs = zip(words[::3], words[2::3], strict=False)
    return {path: value in ("set", "true") for path, value in pairs if value != "unspecified"}


async def _files_that_set_it(git: Git, base: str, paths: set[str]) -> list[str]:
    folders = {""}
    for folder in {path.rpartition("/")[0] for path in paths if "\n" not in path}:
        while folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    names = [posixpath.join(folder, ".gitattributes") for folder in folders]
    asked = "".join(f"{base}:{name}\n" for name in names).encode()
    answers, entries = io.BytesIO((await git("cat-file", "--batch", stdin=asked)).stdout), []
    for name in names:
        if not (header := answers.readline().rstrip()).endswith(b" missing"):
            blob, kind, size = header.decode().split()
            if _ATTRIBUTE.encode() in answers.read(int(size) + 1) and kind == "blob":
                entries.append(f"100644 {blob}\t{name}")
    return entries
