"""A repository's rules for agents, as a commit has them.

A read-only run loads no instructions from its folder, where the work under review could have rewritten them.
"""

import posixpath
import re
from collections import deque
from collections.abc import Iterable
from pathlib import PurePosixPath

from agentcal_desktop.domain.text import storable
from agentcal_desktop.services.git.command import Git
from agentcal_desktop.services.tasks.prompts import fenced, template

_NAMES = ("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md")
_RULES_FOLDER = ".claude/rules/"
_CODE = re.compile(r"^ *(```|~~~).*?^ *\1|`[^`\n]*`", re.DOTALL | re.MULTILINE)
_INCLUDE = re.compile(r"(?<![^\s(])@((?:\\ |[^\s)])+)")
_LINK = "120000"
_MOST_FILES = 100
_MOST_CHARACTERS = 100_000


async def rules_briefing(git: Git, commit: str, changed: Iterable[str] = ()) -> str:
    """Gives the rules of the root and of the folders above the changed files, with the files they include."""
    listed = (entry.partition("\t") for entry in await git.paths("ls-tree", "-r", commit))
    files = {path: about.split() for about, _, path in listed if " blob " in about}
    folders = sorted({PurePosixPath(), *(up for path in changed for up in PurePosixPath(path).parents)})
    wanted = deque(str(folder / name) for folder in folders for name in _NAMES)
    wanted += (path for path in files if path.startswith(_RULES_FOLDER) and path.endswith(".md"))
    parts: list[str] = []
    left_out, room = [], _MOST_CHARACTERS
    while wanted:
        if (entry := files.pop(path := wanted.popleft(), None)) is None:
            continue
        if room <= 0 or len(parts) == _MOST_FILES:
            left_out.append(path)
            continue
        mode, _, blob = entry
        text = (await git("cat-file", "blob", blob)).text
        if mode == _LINK:
            wanted.appendleft(_beside(path, text))
        elif text.strip() and "\0" not in text:
            wanted.extendleft(reversed([_beside(path, name) for name in _included(text)]))
            parts.append(f"{path}:\n{fenced(text[:room])}")
            if (room := room - len(text)) < 0:
                left_out.append(path)
    if left_out:
        parts.append(f"Cut short. Read the rest with `git show {commit}:PATH`: {', '.join(left_out)}")
    return storable(template("repository_rules").format(rules="\n\n".join(parts))) if parts else ""


def _included(text: str) -> list[str]:
    """Gives the files that `@path` names outside code. An anchor or punctuation may follow a path."""
    names = _INCLUDE.findall(_CODE.sub("", text))
    return [name.partition("#")[0].rstrip(".,;:!?").replace("\\ ", " ") for name in names]


def _beside(path: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
