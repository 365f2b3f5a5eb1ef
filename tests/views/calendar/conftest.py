import time
from datetime import timedelta

import pytest
import tzlocal
from PySide6.QtCore import QLocale

from agentcal_desktop.services.scheduling import scheduler
from agentcal_desktop.views.calendar.page import CalendarPage
from tests.support.agents import scripted_agent
from tests.support.calendar import CalendarUser
from tests.support.waiting import until


def follow_zone():
    time.tzset()
    tzlocal.reload_localzone()


@pytest.fixture
def zone():
    """One in which it is now about noon, so that no test meets midnight. Parametrize it for another."""
    return f"Etc/GMT{time.gmtime().tm_hour - 12:+}"


@pytest.fixture
def locale():
    return "en_GB"


@pytest.fixture(autouse=True)
def place(clean_environment, zone, locale):
    before = QLocale()
    QLocale.setDefault(QLocale(locale))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", zone)
        patch.setattr(scheduler, "free_memory_mb", lambda: 64_000)
        follow_zone()
        yield
    follow_zone()
    QLocale.setDefault(before)


@pytest.fixture
def agent(idle_engine):
    return scripted_agent(idle_engine, name="Codex", slots=1)


@pytest.fixture
async def user(place, idle_context, agent):
    """At a calendar whose engine starts nothing."""
    page = CalendarPage(idle_context)
    page.resize(1200, 860)
    page.show()
    page.activateWindow()
    await until(page.isActiveWindow)
    await idle_context.settled()
    page.setFocus()
    yield CalendarUser(page, idle_context)
    page.close()
    page.deleteLater()


@pytest.fixture
async def day(user):
    """The Wednesday of next week, on show from 07:00."""
    wednesday = user.page.model.days[2] + timedelta(days=7)
    user.page.show_day(wednesday)
    await user.settled()
    user.board.verticalScrollBar().setValue(user.board.y_of(7 * 60))
    return wednesday
