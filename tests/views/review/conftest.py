import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from agentcal_desktop.views.widgets.dialogs import Question
from tests.support.agents import add_project, scripted_agent
from tests.support.landing import Bench
from tests.support.qt import shown
from tests.support.waiting import until


class Keyboard:
    """A person at the Review page with no mouse. Each key goes to whatever has the focus."""

    def __init__(self, window):
        self.window = window

    @property
    def page(self):
        return self.window.page

    def press(self, keys):
        combination = QKeySequence(keys)[0]
        QTest.keyClick(self.window.focusWidget(), combination.key(), combination.keyboardModifiers())

    def type(self, text):
        QTest.keyClicks(self.window.focusWidget(), text)

    async def reads(self, task):
        pane = self.page.pane
        await until(lambda: pane.task and pane.task.id == task.id and pane.has_been_read)
        assert pane.title.text() == task.title
        return pane

    async def confirms(self):
        question = await shown(self.window, Question)
        words = question.message.text()
        while question.focusWidget() is not question.accept_button:
            QTest.keyClick(question.focusWidget() or question, Qt.Key.Key_Tab)
        QTest.keyClick(question.focusWidget(), Qt.Key.Key_Return)
        self.window.activateWindow()
        await until(lambda: QApplication.activeWindow() is self.window)
        return words

    def findings(self):
        return {row.title: row.finding for row in self.page.list.rows}

    async def sees(self, task, finding):
        await until(lambda: finding in self.findings().get(task.title, ""))


@pytest.fixture
async def bench(engine, repo, tmp_path):
    scripted_agent(engine)
    return Bench(engine, await add_project(engine, repo), tmp_path)


@pytest.fixture
def person(window):
    return Keyboard(window)
