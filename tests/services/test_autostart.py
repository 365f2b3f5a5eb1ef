"""Entries are written under the throw-away HOME that every test has."""

import configparser
import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.home import Home
from agentcal_desktop.services.desktop import autostart
from agentcal_desktop.services.desktop.autostart import LaunchAgent, at_login, in_menu
from tests.support.waiting import wait

if sys.platform != "linux":
    pytest.skip("on Windows this would change the real registry", allow_module_level=True)

GIO = shutil.which("gio")
PACKAGING = Path(__file__).parents[2] / "packaging"


@pytest.mark.parametrize(
    ("kind", "place"),
    [
        (at_login, ".config/autostart/agentcal.desktop"),
        (in_menu, ".local/share/applications/agentcal.desktop"),
        (LaunchAgent, "Library/LaunchAgents/agentcal.window.plist"),
    ],
)
def test_an_entry_is_added_for_one_home_and_removed(home, kind, place):
    launcher, path = kind(home), Path.home() / place
    assert not launcher.is_on()
    launcher.turn(True)
    assert launcher.is_on()
    assert not kind(Home(home.root.with_name("home2"))).is_on()
    path.write_bytes(path.read_bytes()[:60])
    assert not launcher.is_on()
    launcher.turn(False)
    launcher.turn(False)
    assert not path.exists()


def test_the_entry_names_an_installed_icon(home):
    in_menu(home).turn(True)
    assert "\nIcon=agentcal\n" in in_menu(home).path.read_text()
    assert "<svg" in (Path.home() / ".local/share/icons/hicolor/scalable/apps/agentcal.svg").read_text()


@pytest.mark.parametrize(
    "line", ["Hidden=true", "X-GNOME-Autostart-enabled = false\r", "TryExec=/moved/away"]
)
def test_an_entry_that_the_desktop_would_pass_over_is_off_until_turned_on(home, line):
    launcher = at_login(home)
    launcher.turn(True)
    launcher.path.write_text(f"{launcher.path.read_text()}{line}\n")
    assert not launcher.is_on()
    launcher.turn(True)
    assert launcher.is_on()


@pytest.mark.skipif(not GIO, reason="needs GLib's gio")
def test_the_desktop_passes_an_odd_folder_on_unchanged(tmp_path, monkeypatch):
    program, seen = tmp_path / "my apps" / "agentcal", tmp_path / "seen"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nprintf "%s\\0" "$@" >"{seen}.part"\nmv "{seen}.part" "{seen}"\n')
    program.chmod(0o700)
    monkeypatch.setattr(autostart.sys, "executable", str(program))
    home = Home(tmp_path / '日历 100%u $HOME `x` "it\'s" a\\b\nc')
    launcher = in_menu(home)
    launcher.turn(True)
    assert launcher.is_on()
    no_session = os.environ | {"DBUS_SESSION_BUS_ADDRESS": "disabled:"}
    subprocess.run([GIO, "launch", launcher.path], env=no_session, check=True)
    wait(seen.exists)
    assert seen.read_text().split("\0") == [
        "-E",
        "-P",
        "-m",
        "agentcal_desktop",
        "--home",
        str(home.root),
        "",
    ]


def test_a_folder_that_cannot_be_written_is_named(home):
    (Path.home() / ".config").touch()
    with pytest.raises(Conflict, match="autostart could not be changed"):
        at_login(home).turn(True)


def test_the_services_leave_runners_alive():
    unit = configparser.ConfigParser(interpolation=None)
    unit.read(PACKAGING / "agentcal.service")
    assert unit["Service"]["KillMode"] == "process"
    assert plistlib.loads((PACKAGING / "agentcal.serve.plist").read_bytes())["AbandonProcessGroup"]
