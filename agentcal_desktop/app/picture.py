"""`agentcal screenshot`: the real window on a home's data, saved as a picture."""

import asyncio
import os
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QSettings, Qt

from agentcal_desktop.app.application import preferences
from agentcal_desktop.app.opening import engine_behind, painted, run_with_qt
from agentcal_desktop.domain.errors import Invalid, Refusal
from agentcal_desktop.home import Home
from agentcal_desktop.views.language import apply_language
from agentcal_desktop.views.shell.pages import PAGE_BY_NAME
from agentcal_desktop.views.shell.window import MainWindow
from agentcal_desktop.views.theme import Theme

_SIZE = (1440, 900)
_QUICK_PNG = 85  # for PNG, the quality only sets the effort of compressing


def screenshot(home: Home, out: Path, page: str, theme: str | None) -> int:
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    try:
        if page not in PAGE_BY_NAME:
            raise Invalid(f"There is no page called {page!r}. The pages are: {', '.join(PAGE_BY_NAME)}.")
        return run_with_qt(lambda: _take(home, out, page, theme))
    except (Refusal, OSError) as refusal:
        print(f"agentcal: {refusal}", file=sys.stderr)
        return 1


async def _loaded_and_painted(window: MainWindow) -> None:
    """Pages load their data in the background, and laying out what arrives can start further loads."""
    while True:
        await window.context.settled()
        await painted(window)
        if not window.context.is_busy:
            return


async def _take(home: Home, out: Path, page: str, choice: str | None) -> int:
    theme = Theme(choice or str(preferences(home).value("theme", "system")))
    language = str(preferences(home).value("language"))
    apply_language(language)
    if home.is_demo and not home.database.exists():
        from agentcal_desktop.services.demo.home import make_demo  # loads several features

        await make_demo(home)
    with TemporaryDirectory() as folder:
        # Pages remember things as they are shown; none of that may reach the user's own preferences.
        prefs = QSettings(str(Path(folder) / "window.ini"), QSettings.Format.IniFormat)
        prefs.setValue("language", language)
        window = MainWindow(theme, prefs, demo=home.is_demo)
        window.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        window.setFixedSize(*_SIZE)
        async with engine_behind(window, home, theme, prefs, as_guest=True):
            window.show_page(page)
            window.show()
            await _loaded_and_painted(window)
            picture = window.grab().toImage()
        prefs.sync()
    picture = picture.scaled(*_SIZE, mode=Qt.TransformationMode.SmoothTransformation)
    out.parent.mkdir(parents=True, exist_ok=True)
    if not await asyncio.to_thread(partial(picture.save, str(out), quality=_QUICK_PNG)):
        raise Invalid(
            f"{out} could not be written. Choose a name that ends in .png, in a folder you may write to."
        )
    return 0
