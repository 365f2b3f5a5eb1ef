"""`--tray`, which start at login passes."""

import subprocess
import sys

import pytest

from agentcal_desktop.services.desktop.autostart import at_login

# Prints whether the window is on show once the API is up.
_PROGRAM = """
import sys
from PySide6.QtWidgets import QApplication, QSystemTrayIcon
from agentcal_desktop.cli.main import main
from agentcal_desktop.services.api.server import ApiServer

start = ApiServer.start

async def report(server, port):
    print(any(window.isVisible() for window in QApplication.topLevelWidgets()), flush=True)
    await start(server, 0)
    QApplication.instance().quit_requested.emit()

has_tray = sys.argv.pop(1) == "True"
QSystemTrayIcon.isSystemTrayAvailable = staticmethod(lambda: has_tray)
ApiServer.start = report
main()
"""


@pytest.mark.parametrize("has_tray", [True, False])
def test_the_window_stays_hidden_only_if_there_is_a_tray(home, has_tray):
    argv = [sys.executable, "-c", _PROGRAM, str(has_tray), "--home", home.root, "--tray"]
    assert subprocess.run(argv, capture_output=True, text=True, timeout=100).stdout == f"{not has_tray}\n"


@pytest.mark.skipif(sys.platform != "linux", reason="a desktop entry")
def test_login_asks_for_the_tray(home):
    at_login(home).turn(True)
    assert " --tray " in at_login(home).path.read_text()
