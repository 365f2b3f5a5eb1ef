"""The window's pages. Each is imported and built on its first visit."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QWidget

from agentcal_desktop.views.context import Context


@dataclass(frozen=True)
class Page:
    name: str
    icon: str
    title: Callable[[], str]
    build: Callable[[Context], QWidget]
    modes: tuple[str, ...] = ()  # what the widget's `show_mode` takes, if it has several looks


def _calendar(context: Context) -> QWidget:
    from agentcal_desktop.views.calendar.page import CalendarPage

    return CalendarPage(context)


PAGES = (
    Page(
        "calendar",
        "calendar",
        lambda: QCoreApplication.translate("Pages", "Calendar"),
        _calendar,
        modes=("day", "week", "month"),
    ),
)
PAGE_BY_NAME = {name: page for page in PAGES for name in (page.name, *page.modes)}
