"""The folder that confined code has as HOME. Tools find their settings, toolchains and caches there as usual."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from agentcal_desktop.runner.sandbox import package_managers
from agentcal_desktop.runner.sandbox.policy import Access, Policy
from agentcal_desktop.services.git.checkouts.private_git import remove
from agentcal_desktop.services.sandbox import toolchains

# Caches that all of a project's worktrees share. The rest of HOME belongs to one worktree.
_CACHES = (
    *(".cache", "Library/Caches", ".npm", ".yarn/berry", ".bun/install", ".cargo/registry", ".cargo/git"),
    *("go/pkg", ".m2/repository", ".gradle/caches", ".nuget/packages"),
)
_COPIED = (".rustup/settings.toml", ".config/mise/config.toml")
_PNPM_SETTINGS = (".config/pnpm/rc", "Library/Preferences/pnpm/rc")


def furnish(
    folder: Path,
    cache: Path,
    git_config: Path,
    allowed: list[str],
    policy: Policy,
    environment: Mapping[str, str],
    keeps_own: bool,
) -> None:
    """Rebuilds the HOME folder. Builds it in a new folder, as confined code may have left links in the old."""
    home, new = Path(environment.get("HOME") or Path.home()), folder.with_name(f"{folder.name}.new")
    remove(new)

    def place(name: str | Path) -> Path:
        (new / name).parent.mkdir(parents=True, exist_ok=True)
        return new / name

    texts = {
        name: package_managers.for_sandbox(file, policy.access_to(file.resolve()) is not Access.HIDDEN)
        for name, file in package_managers.settings(environment).items()
    }
    for name in _PNPM_SETTINGS:  # left to itself, pnpm would put its store in the worktree
        texts[name] = f"{texts.get(name, '')}\nstore-dir={cache / 'pnpm'}\n"
    for name, text in texts.items():
        place(name).write_text(text, "utf-8")
    shutil.copyfile(git_config, place(".gitconfig"))
    for name in _COPIED:
        with suppress(FileNotFoundError):
            text = package_managers.for_sandbox(home / name, with_logins=False)
            place(name).write_text(text, "utf-8")
    links = {name: cache / name.strip(".").replace("/", "-").lower() for name in _CACHES}
    for target in links.values():
        with suppress(FileExistsError):
            target.mkdir()
    for path in (*toolchains.managed(home), *map(Path, allowed)):
        if path.is_relative_to(home) and path != home:
            links[path.relative_to(home).as_posix()] = path.resolve()
    for name, target in sorted(links.items()):
        # Create nothing through an earlier link: it would end up in the cache, or in the user's own folder.
        if not (os.path.lexists(new / name) or any((new / one).is_symlink() for one in Path(name).parents)):
            place(name).symlink_to(target)
    for entry in folder.iterdir() if keeps_own and folder.is_dir() else ():  # what a set-up installed
        if not os.path.lexists(new / entry.name):
            entry.rename(new / entry.name)
    remove(folder)
    new.rename(folder)
