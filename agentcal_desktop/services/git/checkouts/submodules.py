"""Checks out submodules, from the user's own clones where possible."""

import os
from contextlib import suppress
from pathlib import Path

from agentcal_desktop.domain.sandbox import Blocked
from agentcal_desktop.services.git.command import Git


async def declared(git: Git) -> dict[str, str]:
    """Gives the names of the submodules in `.gitmodules`, by path."""
    if not (git.folder / ".gitmodules").is_file():
        return {}
    found = await git.attempt(
        "config", "--file", ".gitmodules", "-z", "--get-regexp", r"^submodule\..*\.path$"
    )
    entries = (entry.partition("\n") for entry in found.text.split("\0") if entry)
    return {
        path: key.removeprefix("submodule.").removesuffix(".path")
        for key, _, path in entries
        if (git.folder / path).resolve().is_relative_to(git.folder.resolve()) and Path(path).parts
    }


async def present(git: Git) -> list[str]:
    return [path for path in await declared(git) if (git.folder / path / ".git").exists()]


async def populate(git: Git, users_checkout: Path, *, afresh: bool = False) -> list[str]:
    """Checks out each submodule at the commit that the index names. Gives the paths of those that failed.

    Unlike `--init`, this writes nothing to the user's configuration.
    """
    missing = []
    for path, name in (await declared(git)).items():
        wanted = await git.attempt("rev-parse", "--verify", "--quiet", f":0:{path}")
        if wanted.code:
            continue
        own, source = git.at(git.folder / path), git.within(None).at(users_checkout / path)
        options, url = ["-c", f"submodule.{name}.active=true"], ""
        if is_local := (source.folder / ".git").exists() and await source.commit_of(wanted.text):
            options += ["-c", "protocol.file.allow=always"]
            if (own.folder / ".git").exists():
                await own.attempt(*options, "fetch", "--quiet", str(source.folder), wanted.text)
            else:
                options += ["-c", f"submodule.{name}.url={source.folder}"]
                url = (await source.attempt("remote", "get-url", "origin")).text
        update = ("submodule", "--quiet", "update", "--checkout", *["--force"] * afresh, "--", path)
        # Unconfined: a new clone from the user's own URL may need their logins, and has no agent's settings.
        is_users = git.sandbox is None or (
            git.folder == git.sandbox.folder
            and await _is_absent(git, path, name)
            and (is_local or await _address(git, name) == await _address(source.at(users_checkout), name))
        )
        updating = git.within(None) if is_users else git
        if (await updating.attempt(*options, *update)).code and (
            is_users or not await _fetched(git, *options, *update)
        ):
            missing.append(path)
        elif (own.folder / ".git").exists():
            if url:  # or a push from there would go into the user's clone
                await own("remote", "set-url", "origin", url)
            if afresh:
                await own("clean", "-ffdxq")
            inside = await populate(updating.at(own.folder), source.folder, afresh=afresh)
            missing += [f"{path}/{inner}" for inner in inside]
    return missing


async def _address(git: Git, name: str) -> str:
    return (await git.attempt("config", "--file", ".gitmodules", f"submodule.{name}.url")).text


async def _fetched(git: Git, *arguments: str) -> bool:
    """Runs git with access to the project's allowed hosts, which confined git otherwise lacks."""
    with suppress(Blocked):
        return not (await git.run_as_hook("", ["git", "-c", f"core.hooksPath={os.devnull}", *arguments])).code
    return False


async def _is_absent(git: Git, path: str, name: str) -> bool:
    folder = Path((await git("rev-parse", "--absolute-git-dir")).text)
    clone = folder / "modules" / name
    return clone.resolve() == clone and not clone.exists() and not os.path.lexists(git.folder / path / ".git")


async def has_unpublished(submodule: Git, *revisions: str, besides: str = "") -> bool:
    """Whether the revisions hold commits that exist only in this clone."""
    found = await submodule.attempt(
        "rev-list",
        "--ignore-missing",
        "-1",
        *revisions,
        "--not",
        "--remotes",
        "--tags",
        *filter(None, [besides]),
    )
    return bool(found.code or found.text)
