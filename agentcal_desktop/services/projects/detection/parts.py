"""What one tool contributes to a project's commands."""

import re
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from agentcal_desktop.services.projects.detection.files import Folder

PORT = "$AGENTCAL_PORT"
FindProgram = Callable[[str], str | None]  # the real path of an installed program

# Folders whose manifests are not the product's.
_NOT_PRODUCT = re.compile(
    r"(^|/)([._][^/]*|docs?|website|examples?|samples?|demos?|templates?|tests?|testdata|e2e|fixtures?|fuzz"
    r"|bench(es|marks?)?|vendor|third[_-]?party|external|deps|contrib|node_modules|venv|scripts|tools)(/|$)",
    re.IGNORECASE,
)


@dataclass(frozen=True, kw_only=True)
class Part:
    """One tool's commands, which start in the folder where the tool was found."""

    tool: str
    setup: str | None = None
    check: str | None = None
    run: str | None = None
    is_workspace: bool = False  # the commands cover the packages below this folder


def inner_folders(folder: Folder, manifest: str) -> list[Folder]:
    """Gives the folders one or two levels down that hold a file which matches `manifest`."""
    names = (name.rpartition("/")[0] for name in folder.matching(f"([^/]+/){{1,2}}({manifest})"))
    return [folder.below(name) for name in dict.fromkeys(names) if not _NOT_PRODUCT.search(name)]


def inside(path: str, command: str | None) -> str | None:
    if not (path and command):
        return command
    return f"(cd {shlex.quote(f'./{path}' if path.startswith('-') else path)} && {command})"


def chained(commands: Iterable[str | None]) -> str | None:
    return " && ".join(dict.fromkeys(filter(None, commands))) or None


def first(commands: Iterable[str | None]) -> str | None:
    return next(filter(None, commands), None)
