"""Adds AgentCal to the user's login items and applications menu.

The system's own files are the only record, so a change made in its settings shows here too.
"""

import plistlib
import re
import subprocess
import sys
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from xml.parsers.expat import ExpatError

import platformdirs

from agentcal_desktop.assets import RESOURCES
from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.text import Text
from agentcal_desktop.home import Home
from agentcal_desktop.runner.files import write_atomic
from agentcal_desktop.runner.host import module_argv


class Launcher(ABC):
    """An entry that starts AgentCal. A user has one of each kind, for the home that last turned it on."""

    def __init__(self, home: Home, *options: str) -> None:
        self._argv = [*module_argv("agentcal_desktop"), *options, "--home", str(home.root)]

    def is_on(self) -> bool:
        with suppress(OSError, ValueError, KeyError, ExpatError):
            return self._opens_this_home()
        return False

    def turn(self, on: bool) -> None:
        try:
            if on:
                self._add()
            else:
                self._remove()
        except OSError as error:
            raise Conflict(
                "{filename} could not be changed: {strerror}.",
                filename=error.filename or Text("It"),
                strerror=error.strerror,
            ) from None

    @abstractmethod
    def _opens_this_home(self) -> bool: ...

    @abstractmethod
    def _add(self) -> None: ...

    @abstractmethod
    def _remove(self) -> None: ...


class DesktopEntry(Launcher):
    def __init__(self, home: Home, folder: Path, *options: str) -> None:
        super().__init__(home, *options)
        self.path = folder / "agentcal.desktop"

    def _opens_this_home(self) -> bool:
        text = self.path.read_text(encoding="utf-8-sig")
        keys = dict(re.findall(r"^([\w-]+) *= *(.*)$", text, re.MULTILINE))
        return (
            keys.get("Hidden") != "true"
            and keys.get("X-GNOME-Autostart-enabled") != "false"
            and _exec_line(self._argv[-2:]) in keys["Exec"]
            and Path(keys["TryExec"]).exists()  # the installation may have moved
        )

    def _add(self) -> None:
        icon = platformdirs.user_data_path() / "icons/hicolor/scalable/apps/agentcal.svg"
        _write(icon, (RESOURCES / "app-icon.svg").read_text(encoding="utf-8"))
        entry = (RESOURCES / "agentcal.desktop").read_text(encoding="utf-8")
        commands = f"Exec={_exec_line(self._argv)}\nTryExec={_escaped(self._argv[0])}\n"
        _write(self.path, entry.replace("Exec=agentcal\nTryExec=agentcal\n", commands))

    def _remove(self) -> None:
        self.path.unlink(missing_ok=True)  # the icon stays, as the other entry may use it


class LaunchAgent(Launcher):
    LABEL = "agentcal.window"

    @property
    def path(self) -> Path:
        return Path.home() / "Library/LaunchAgents" / f"{self.LABEL}.plist"

    def _opens_this_home(self) -> bool:
        argv = plistlib.loads(self.path.read_bytes())["ProgramArguments"]
        return self._argv[-1] in argv and Path(argv[0]).exists()

    def _add(self) -> None:
        job = {
            "Label": self.LABEL,
            "ProgramArguments": self._argv,
            "RunAtLoad": True,
            "ProcessType": "Interactive",
            "AbandonProcessGroup": True,
        }
        _write(self.path, plistlib.dumps(job).decode())

    def _remove(self) -> None:
        self.path.unlink(missing_ok=True)


if sys.platform == "win32":
    import winreg

    class RunKey(Launcher):
        def _opens_this_home(self) -> bool:
            with self._key() as key:
                return bool(winreg.QueryValueEx(key, "AgentCal")[0] == self._command())

        def _add(self) -> None:
            with self._key() as key:
                winreg.SetValueEx(key, "AgentCal", 0, winreg.REG_SZ, self._command())

        def _remove(self) -> None:
            with self._key() as key, suppress(FileNotFoundError):
                winreg.DeleteValue(key, "AgentCal")

        def _command(self) -> str:
            without_console = self._argv[0].replace("python.exe", "pythonw.exe")
            return subprocess.list2cmdline([without_console, *self._argv[1:]])

        def _key(self) -> winreg.HKEYType:
            return winreg.CreateKey(
                winreg.HKEY_CURRENT_USER, r"Software\Microsoft\Windows\CurrentVersion\Run"
            )


def at_login(home: Home) -> Launcher:
    if sys.platform == "win32":
        return RunKey(home, "--tray")
    if sys.platform == "darwin":
        return LaunchAgent(home, "--tray")
    return DesktopEntry(home, platformdirs.user_config_path() / "autostart", "--tray")


def in_menu(home: Home) -> Launcher | None:
    """Gives the applications menu's launcher. None on macOS and Windows, which have no such file."""
    if sys.platform in ("win32", "darwin"):
        return None
    return DesktopEntry(home, platformdirs.user_data_path() / "applications")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomic(path, text, durable=False)


def _exec_line(argv: list[str]) -> str:
    """Formats a desktop entry's `Exec` value. Its reader undoes the escapes, then field codes, then quotes."""
    quoted = (
        word if re.fullmatch(r"-[-\w]+", word) else '"' + re.sub(r'["`$\\]', r"\\\g<0>", word) + '"'
        for word in argv
    )
    return _escaped(" ".join(quoted).replace("%", "%%"))


def _escaped(value: str) -> str:
    return value.translate({ord("\\"): r"\\", ord("\n"): r"\n", ord("\r"): r"\r", ord("\t"): r"\t"})
