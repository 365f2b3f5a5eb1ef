"""The files of one commit, as far as detection reads them. A file that cannot be parsed counts as empty."""

import codecs
import configparser
import json
import os
import re
import tomllib
from dataclasses import dataclass, field
from typing import Any

from agentcal_desktop.services.git.command import Git

_READ = re.compile(
    r"([^/]+/){0,4}("
    r"package\.json|\.yarnrc\.yml|pnpm-workspace\.yaml|yarn\.lock"
    r"|pyproject\.toml|setup\.(py|cfg)|tox\.ini|[^/]*requirements[^/]*\.txt|requirements/[^/]+\.txt"
    r"|(app|main|server|wsgi|streamlit_app|settings|settings/base)\.py|\.flaskenv|\.python-version"
    r"|Cargo\.toml|main\.rs|go\.work|main\.go|GNUmakefile|[Mm]akefile)"
)
_LARGEST_FILE = 1 << 20
_MOST_FILES = 300
_BLOB = re.compile(rb"\d+ blob (\w+) +(\d+)\t(.*)", re.DOTALL)


@dataclass(frozen=True)
class Folder:
    path: str = ""  # within the repository; empty for the root
    names: frozenset[str] = frozenset()  # of all the files below this folder
    texts: dict[str, str] = field(default_factory=dict)

    def has(self, *names: str) -> bool:
        return not self.names.isdisjoint(names)

    def matching(self, pattern: str) -> list[str]:
        """Gives the file names that match, the shallowest first."""
        return sorted(filter(re.compile(pattern).fullmatch, self.names), key=_by_depth)

    def below(self, name: str) -> "Folder":
        prefix = f"{name}/"
        return Folder(
            f"{self.path}/{name}" if self.path else name,
            frozenset(one.removeprefix(prefix) for one in self.names if one.startswith(prefix)),
            {one.removeprefix(prefix): text for one, text in self.texts.items() if one.startswith(prefix)},
        )

    def text(self, name: str) -> str:
        return self.texts.get(name, "")

    def json(self, name: str) -> dict[str, Any]:
        try:
            return table(json.loads(self.text(name)))
        except (ValueError, RecursionError):
            return {}

    def toml(self, name: str) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text(name))
        except (ValueError, RecursionError):
            return {}

    def ini(self, name: str, section: str) -> dict[str, str]:
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        try:
            parser.read_string(self.text(name))
            return dict(parser.items(section))
        except configparser.Error:
            return {}


def table(value: object, *keys: str) -> dict[str, Any]:
    """Gives the mapping under these keys, or an empty mapping where the file has something else."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    return [one for one in value if isinstance(one, str)] if isinstance(value, list) else []


async def read_branch(git: Git, branch: str) -> Folder:
    listing = await git("ls-tree", "-r", "-l", "-z", "--full-tree", f"refs/heads/{branch}")
    found = filter(None, map(_BLOB.fullmatch, listing.stdout.split(b"\0")))
    blobs = {os.fsdecode(one[3]): (one[1], int(one[2])) for one in found}
    wanted = [name for name, (_, size) in blobs.items() if size <= _LARGEST_FILE and _READ.fullmatch(name)]
    wanted = sorted(wanted, key=_by_depth)[:_MOST_FILES]
    ids = b"".join(blobs[name][0] + b"\n" for name in wanted)
    contents = (await git("cat-file", "--batch=", stdin=ids)).stdout  # each file is between two line breaks
    texts, start = {}, 1
    for name in wanted:
        end = start + blobs[name][1]
        texts[name], start = _decoded(contents[start:end]), end + 2
    return Folder("", frozenset(blobs), texts)


def _by_depth(name: str) -> tuple[int, str]:
    return name.count("/"), name


def _decoded(content: bytes) -> str:
    """Decodes UTF-8 or UTF-16: PowerShell writes `pip freeze > requirements.txt` as UTF-16."""
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return content.decode("utf-16" if is_wide else "utf-8-sig", errors="replace").replace("\r\n", "\n")
