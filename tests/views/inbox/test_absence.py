import pytest
from PySide6.QtCore import QSettings, Qt
from PySide6.QtTest import QTest

from agentcal_desktop.models.absence import Absence
from tests.support.waiting import until

MINUTE, HOUR = 60, 3600


class Person:
    def __init__(self, path):
        self.now, self._path = 1_800_000_000.0, str(path)
        self.restart()

    def restart(self):
        self.absence = Absence(QSettings(self._path, QSettings.Format.IniFormat), clock=lambda: self.now)

    def works(self, seconds):
        self.absence.note_input()
        for _ in range(seconds // 10):
            self.now += 10
            self.absence.note_input()
        return self.now

    @property
    def since(self):
        return self.absence.since().timestamp()


@pytest.fixture
def person(qapp, tmp_path):
    return Person(tmp_path / "prefs.ini")


def test_the_summary_holds_through_glances_breaks_and_restarts_until_a_real_absence(person):
    first = person.since
    evening = person.works(20 * MINUTE)
    assert person.since == first == evening - 20 * MINUTE - 24 * HOUR
    person.now += 4 * HOUR
    assert person.since == evening  # before any input, as on a window that stayed open
    person.works(30)
    person.now += 5 * HOUR
    person.restart()
    person.works(10 * MINUTE)
    person.now += 40 * MINUTE
    person.restart()
    noon = person.works(MINUTE)
    assert person.since == evening
    person.now += 2 * HOUR
    person.works(10)
    assert person.since == noon


def test_a_clock_that_was_set_back_does_not_hide_what_happens(person):
    person.works(10 * MINUTE)
    person.now += 2 * HOUR
    person.works(10)
    person.now -= 100 * HOUR
    assert person.since < person.now


async def test_a_key_in_the_window_counts_as_being_there(idle_window):
    prefs = idle_window.context.prefs
    idle_window.activateWindow()
    await until(idle_window.isActiveWindow)
    assert not prefs.contains("absence/last_input")
    QTest.keyClick(idle_window.windowHandle(), Qt.Key.Key_Shift)
    assert prefs.contains("absence/last_input")
