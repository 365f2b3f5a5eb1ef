"""The user's git settings, as copies that hold no login."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from agentcal_desktop.runner.sandbox.package_managers import without_login
from agentcal_desktop.services.git.command import Git

_LOGIN = re.compile(r"(credential|sendemail)\.|[^\n]*\.(extraheader|[a-z]*(token|password|secret))(\n|$)")
_INCLUDES = ("include.", "includeif.")
# Settings that name a file, and the file that git reads where they are not set.
_FILES = {"core.excludesfile": "ignore", "core.attributesfile": "attributes"}


def as_file(settings: Iterable[str]) -> str:
    """Formats settings from `git config --list -z` as a config file, without logins or includes."""
    kept = (one for one in settings if not one.startswith(_INCLUDES))
    return "".join(_entry(without_login(one)) for one in kept if not _LOGIN.match(one) or _is_helper(one))


async def personal(git: Git) -> tuple[str, list[Path]]:
    """Gives the global settings that apply in this repository, and the files that they name."""
    listed = await git.attempt("config", "--global", "--includes", "--list", "-z")
    settings = [one for one in listed.stdout.decode(errors="replace").split("\0") if one]
    home = Path(git.environment.get("HOME") or Path.home())
    usual = Path(git.environment.get("XDG_CONFIG_HOME") or home / ".config", "git")
    chosen = {key: value for key, _, value in (one.partition("\n") for one in settings) if key in _FILES}
    files = {
        key: Path(re.sub("^~(?=/)", lambda _: str(home), chosen.get(key) or str(usual / name)))
        for key, name in _FILES.items()
    }
    files = {key: file.resolve() for key, file in files.items() if file.is_absolute() and file.is_file()}
    settings = [one for one in settings if not one.startswith("credential.")]
    return as_file([*settings, *(f"{key}\n{file}" for key, file in files.items())]), list(files.values())


def files_with_logins(git_folder: Path) -> list[Path]:
    """Lists the git files that hold a login: a clone keeps any token that was in its URL."""
    found = []
    for file in (git_folder / "config", git_folder / "FETCH_HEAD"):
        with suppress(OSError):
            text = file.read_text("utf-8", errors="replace")
            found += [file] * (without_login(text) != text or "extraheader" in text.lower())
    return found


def borrowed_objects(git_folder: Path) -> list[Path]:
    """Lists the object folders that a repository cloned with `--reference` borrows from."""
    with suppress(OSError):
        lines = os.fsdecode((git_folder / "objects/info/alternates").read_bytes()).splitlines()
        return [git_folder / "objects" / line for line in lines if line]
    return []


def _is_helper(setting: str) -> bool:
    """Whether the setting only names a credential helper, which an agent with full access may use.

    An inline script does not count, since it may hold the login.
    """
    return bool(re.fullmatch(r"credential\.[^\n]*helper\n[^=]*", setting))


def _entry(setting: str) -> str:
    key, has_value, value = setting.partition("\n")
    section, *middle, name = key.split(".")
    header = f"{section} {_quoted('.'.join(middle))}" if middle else section
    return f"[{header}]\n\t{name}" + (f" = {_quoted(value)}\n" if has_value else "\n")


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
