"""Finds the installed editors, and opens a folder in one. No shell sees the folder's path."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from agentcal_desktop.domain.config import Config
from agentcal_desktop.domain.errors import NotFound
from agentcal_desktop.domain.previews import Editor
from agentcal_desktop.services.desktop.terminal import open_terminal, start_detached
from agentcal_desktop.services.support.inputs import FOLDER_PLACEHOLDER, editor_words

OWN_COMMAND = "command"
_IN_TERMINAL = {"vi", "vim", "nvim", "nano", "hx", "helix", "kak", "micro"}


@dataclass(frozen=True)
class _Known:
    name: str
    programs: tuple[str, ...]  # the first is the editor's id
    flatpak: str = ""
    mac: str = ""  # the name of its bundle, as a pattern
    windows: str = ""  # its program below a folder of programs, as a pattern


def _jetbrains(name: str, program: str, *more: str) -> _Known:
    windows = f"{name}*/bin/{program}64.exe"
    return _Known(
        name,
        (program, f"{program}.sh", *more),
        f"com.jetbrains.{name.replace(' ', '-')}*",
        f"{name}*",
        windows,
    )


_KNOWN = (
    _Known("VS Code", ("code",), "com.visualstudio.code", "Visual Studio Code", "Microsoft VS Code/Code.exe"),
    _Known("Cursor", ("cursor",), "", "Cursor", "cursor/Cursor.exe"),
    _Known("Windsurf", ("windsurf",), "", "Windsurf", "Windsurf/Windsurf.exe"),
    _Known("Zed", ("zed", "zeditor", "zedit"), "dev.zed.Zed", "Zed", "Zed/Zed.exe"),
    _Known("VSCodium", ("codium",), "com.vscodium.codium", "VSCodium", "VSCodium/VSCodium.exe"),
    _Known(
        "VS Code Insiders",
        ("code-insiders",),
        mac="Visual Studio Code - Insiders",
        windows="Microsoft VS Code Insiders/Code - Insiders.exe",
    ),
    _Known(
        "Sublime Text",
        ("subl", "sublime_text"),
        "com.sublimetext.three",
        "Sublime Text",
        "Sublime Text*/sublime_text.exe",
    ),
    _jetbrains("IntelliJ IDEA", "idea", "intellij-idea-ultimate", "intellij-idea-community"),
    _jetbrains("PyCharm", "pycharm", "pycharm-professional", "pycharm-community"),
    *(_jetbrains(name, name.lower()) for name in ("WebStorm", "GoLand", "RustRover", "CLion")),
    *(_jetbrains(name, name.lower()) for name in ("PhpStorm", "RubyMine", "Rider")),
    _Known("Xcode", ("xcode",), mac="Xcode"),
    _Known("Kate", ("kate",), "org.kde.kate"),
    _Known("Emacs", ("emacs",), "org.gnu.emacs", "Emacs"),
    _Known("Neovim", ("nvim",)),
    _Known("Helix", ("hx", "helix")),
)


def installed(env: Mapping[str, str], platform: str = sys.platform) -> dict[Editor, list[str]]:
    """Gives each editor that was found, with the command to which a folder is added."""
    found = {Editor(one.programs[0], one.name): next(_commands(one, env, platform), None) for one in _KNOWN}
    return {editor: command for editor, command in found.items() if command}


def offered(config: Config, env: Mapping[str, str]) -> list[Editor]:
    """Gives the editors to choose from, with the one that opens by default first."""
    own = (
        [Editor(OWN_COMMAND, Path(editor_words(config.editor_command)[0]).stem)]
        if config.editor_command
        else []
    )
    return sorted([*own, *installed(env)], key=lambda editor: editor.id != config.editor)


def open_editor(folder: Path, config: Config, env: Mapping[str, str], editor_id: str | None = None) -> None:
    commands = {editor.id: command for editor, command in installed(env).items()}
    if config.editor_command:
        commands = {OWN_COMMAND: editor_words(config.editor_command)} | commands
    usual = config.editor if config.editor in commands else next(iter(commands), None)
    if (command := commands.get(editor_id or usual or "")) is None:
        raise NotFound("No such editor was found. Give its command under Settings → Editor.")
    # Looked for before the folder is entered, so that no file of the agent's is taken for the program.
    if (program := _which(os.path.expanduser(command[0]), env)) is None:  # noqa: PTH111
        raise NotFound(
            "The editor {name} was not found. Correct it under Settings → Editor.", name=command[0]
        )
    argv = with_folder([program, *command[1:]], folder)
    if Path(program).stem in _IN_TERMINAL:
        open_terminal(folder, argv, env)
    else:
        start_detached(argv, folder, env, getattr(subprocess, "CREATE_NO_WINDOW", 0))


def with_folder(command: list[str], folder: Path) -> list[str]:
    # Windows hands a batch file's arguments to cmd. The program starts in the folder, so a dot will do.
    path = "." if Path(command[0]).suffix.lower() in (".cmd", ".bat") else str(folder)
    filled = [word.replace(FOLDER_PLACEHOLDER, path) for word in command[1:]]
    return [command[0], *filled, *([path] if filled == command[1:] else [])]


def _commands(known: _Known, env: Mapping[str, str], platform: str) -> Iterator[list[str]]:
    home = Path(env.get("HOME") or env.get("USERPROFILE") or Path.home())
    if platform == "darwin":
        for bundle in _matching(
            [home / "Applications", Path("/Applications")], known.mac and f"{known.mac}.app"
        ):
            yield ["/usr/bin/open", "-a", bundle]
    elif platform == "win32":
        tops = [
            Path(env[name]) for name in ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)") if name in env
        ]
        places = [top / below for top in tops for below in ("", "Programs", "JetBrains")]
        yield from ([program] for program in _matching(places, known.windows))
    usual = (
        home / ".local/bin",
        home / ".local/share/JetBrains/Toolbox/scripts",
        "/snap/bin",
        "/opt/sublime_text",
    )
    for name in known.programs:
        program = _which(name, env, *map(str, usual))
        if program and not (name == "zed" and Path(program).parent.name == "sbin"):  # ZFS has a zed too
            yield [program]
    exports = [top / "flatpak/exports/bin" for top in (home / ".local/share", Path("/var/lib"))]
    yield from ([program] for program in _matching(exports, known.flatpak))


def _matching(folders: list[Path], pattern: str) -> Iterator[str]:
    for folder in folders if pattern else ():
        yield from sorted(map(str, folder.glob(pattern)), reverse=True)  # the newest version first


def _which(name: str, env: Mapping[str, str], *more: str) -> str | None:
    folders = [*filter(os.path.isabs, env.get("PATH", os.defpath).split(os.pathsep)), *more]
    found = shutil.which(name, path=os.pathsep.join(folders))
    return found if found and Path(found).is_absolute() else None
