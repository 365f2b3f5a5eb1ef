import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt

from agentcal_desktop.services.desktop.autostart import at_login, in_menu
from agentcal_desktop.views.settings.startup import Startup
from agentcal_desktop.views.widgets.switch import Switch
from tests.support.pages import Heard, showing
from tests.support.qt import click, press

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="desktop entries")


async def test_the_switches_add_and_remove_their_entries(idle_context, home):
    in_menu(home).turn(True)
    async with showing(Startup(idle_context)) as section:
        login, menu = section.findChildren(Switch)
        await idle_context.settled()
        assert (login.isChecked(), menu.isChecked()) == (False, True)
        click(login)
        press(menu, Qt.Key.Key_Space)
        await idle_context.settled()
        assert (at_login(home).is_on(), in_menu(home).is_on()) == (True, False)


async def test_a_switch_that_fails_says_why_and_goes_back(idle_context):
    heard = Heard(idle_context)
    (Path.home() / ".config").touch()
    async with showing(Startup(idle_context)) as section:
        click(login := section.findChild(Switch))
        await idle_context.settled()
        assert not login.isChecked()
        assert "autostart" in heard.errors[0]


async def test_the_window_has_an_icon(idle_window):
    assert idle_window.windowIcon().pixmap(64, 64).toImage().pixelColor(32, 28).name() == "#ffffff"
