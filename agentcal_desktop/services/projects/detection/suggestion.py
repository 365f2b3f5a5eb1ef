"""Puts the commands of a repository's tools together."""

import asyncio
import os
import shutil
from collections.abc import Callable
from dataclasses import replace

from agentcal_desktop.domain.detection import Suggestion
from agentcal_desktop.services.git.command import Git
from agentcal_desktop.services.projects.detection import compiled, node, python
from agentcal_desktop.services.projects.detection.files import Folder, read_branch
from agentcal_desktop.services.projects.detection.parts import (
    FindProgram,
    Part,
    chained,
    first,
    inner_folders,
    inside,
)

_Detector = Callable[[Folder, FindProgram], Part | None]
_DETECTORS: dict[str, _Detector] = {
    python.MANIFEST: python.detect,
    node.MANIFEST: node.detect,
    compiled.CARGO_MANIFEST: compiled.detect_cargo,
    compiled.GO_MANIFEST: compiled.detect_go,
}
_MOST_FOLDERS = 4  # per language; more would make an unreadable command


async def suggest(git: Git, base_branch: str) -> Suggestion:
    def find(program: str) -> str | None:
        found = shutil.which(program, path=git.environment.get("PATH"))
        return found and os.path.realpath(found)

    parts = await asyncio.to_thread(_parts, await read_branch(git, base_branch), find)
    return Suggestion(
        base_branch=base_branch,
        tools=list(dict.fromkeys(part.tool for part in parts)),
        setup_command=chained(part.setup for part in parts),
        check_command=chained(part.check for part in parts),
        run_command=first(part.run for part in parts),
    )


def _parts(top: Folder, find: FindProgram) -> list[Part]:
    parts = [part for each in _DETECTORS.items() for part in _of_language(top, *each, find)]
    if make := compiled.detect_make(top):
        # Beside a package manager, a Makefile mostly repeats it and counts on tools that nothing installs.
        has_own_sources = bool(top.matching(r"(src/|lib/)?[^/]+\.(c|cc|cpp)")) and not any(
            top.matching(manifest) for manifest in _DETECTORS
        )
        make = replace(
            make,
            setup=make.setup if has_own_sources or not parts else None,
            check=make.check if has_own_sources or not any(part.check for part in parts) else None,
            run=None if any(part.run for part in parts) else make.run,
        )
        if make.setup or make.check or make.run:
            parts.append(make)
    return parts


def _of_language(top: Folder, manifest: str, detect: _Detector, find: FindProgram) -> list[Part]:
    """Detects one language's parts.

    A top-level manifest that checks nothing is often just for tooling, so inner folders are searched too.
    """
    main = detect(top, find)
    if main and (main.is_workspace or (main.check and not _only_gathers(top, manifest))):
        return [main]
    found: dict[str, Part] = {}
    for folder in inner_folders(top, manifest):
        is_nested = any(folder.path.startswith(f"{path}/") for path in found)
        if len(found) < _MOST_FOLDERS and not is_nested and (part := detect(folder, find)):
            found[folder.path] = replace(
                part,
                setup=inside(folder.path, part.setup),
                check=inside(folder.path, part.check),
                run=inside(folder.path, part.run),
            )
    return [*filter(None, [main]), *found.values()]


def _only_gathers(top: Folder, manifest: str) -> bool:
    """Whether the top-level scripts call into folders that have dependencies of their own."""
    scripts = str(top.json("package.json").get("scripts")) if manifest == node.MANIFEST else ""
    return any(
        f"{verb} {folder.path}" in scripts
        for folder in inner_folders(top, manifest)
        for verb in ("cd", "--prefix", "--cwd")
    )
