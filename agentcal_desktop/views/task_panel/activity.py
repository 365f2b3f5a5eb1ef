"""The panel's tabs."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.states import Status, TaskKind
from agentcal_desktop.views.changes.branch import has_changes
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.diff.view import ChangesView
from agentcal_desktop.views.pipelines.stages import Stages
from agentcal_desktop.views.task_panel.attempts import Attempts
from agentcal_desktop.views.task_panel.history import History
from agentcal_desktop.views.task_panel.log_pane import LogPane
from agentcal_desktop.views.task_panel.prompts import Prompts
from agentcal_desktop.views.widgets.buttons import IconButton
from agentcal_desktop.views.widgets.labels import Hairline
from agentcal_desktop.views.widgets.layouts import STRETCH, boxed, column, row

ShowTask = Callable[[str | None], None]


class Activity(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.log = LogPane(context)
        self.changes = ChangesView(context)
        self.history = History(context, self.tr("History"))
        self.attempts = Attempts(context, self.tr("Attempts"), self.tr("This task has not run yet."))
        self.stages, self.prompts = Stages(context, self.tr("Stages")), Prompts(context)
        self._followers: list[ShowTask] = []
        self.tabs, self._pages = QTabBar(), QStackedWidget()
        self.tabs.setAccessibleName(self.tr("Activity"))
        self.tabs.setExpanding(False)
        self.tabs.setUsesScrollButtons(False)
        self.tabs.setElideMode(Qt.TextElideMode.ElideRight)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.add_tab(self.tr("Live log"), self.log, self.log.show_task)
        self.add_tab(self.tr("Changes"), self.changes, self.changes.show_task)
        self.add_tab(self.tr("History"), self.history, self.history.show_task)
        self.add_tab(self.tr("Attempts"), self.attempts, self.attempts.show_task)
        self.add_tab(self.tr("Stages"), self.stages, self.stages.show_task)
        self.add_tab(self.tr("Prompt"), self.prompts, self.prompts.show_task)
        search = IconButton(context.theme, "search", self.tr("Search the log (Ctrl+F)"))
        copy = IconButton(context.theme, "copy", self.tr("Copy the whole log"))
        self._log_tools = boxed(row(search, copy, spacing=0))
        top = row(self.tabs, STRETCH, self._log_tools, spacing=0)
        self.setLayout(column(top, Hairline(), 12, self._pages, spacing=0))
        search.clicked.connect(self.search)
        copy.clicked.connect(self.log.copy_all)
        self.tabs.currentChanged.connect(self._pages.setCurrentIndex)
        for change in (self.tabs.currentChanged, self.log.model.modelReset, self.log.model.rowsInserted):
            change.connect(self._offer_tools)

    def add_tab(self, name: str, page: QWidget, show_task: ShowTask) -> None:
        """`show_task` is called when the panel turns to a task, and whenever that task changes."""
        self._pages.addWidget(page)
        self.tabs.addTab(name)
        self._followers.append(show_task)

    def offer_tab(self, page: QWidget, offered: bool) -> None:
        """Hides or shows a tab that only some tasks have."""
        if not offered and self._pages.currentWidget() is page:
            self.tabs.setCurrentIndex(0)
        if self.tabs.isTabVisible(index := self._pages.indexOf(page)) != offered:
            self.tabs.setTabVisible(index, offered)  # given no change, Qt forgets the layout that is due
        self.tabs.updateGeometry()  # Qt keeps the width of the tabs that it had
        self._offer_tools()

    def suit(self, task: Task, *, is_new: bool) -> None:
        """Offers the tabs that fit the task. A pipeline opens on its stages."""
        self.offer_tab(self.changes, has_changes(task))
        self.offer_tab(self.stages, task.kind.has_stages or task.kind is TaskKind.STAGE)
        has_own_agent = not (task.kind.has_stages or task.kind.is_external)
        self.offer_tab(self.prompts, has_own_agent and task.log_path is not None)
        self.log.expect_lines(task.status in (Status.QUEUED, Status.RUNNING))
        if is_new and task.kind.has_stages:
            self.tabs.setCurrentIndex(self._pages.indexOf(self.stages))

    def show_task(self, task_id: str | None) -> None:
        for show_task in self._followers:
            show_task(task_id)

    def open_changes(self) -> None:
        self.tabs.setCurrentIndex(self._pages.indexOf(self.changes))
        self.changes.show_latest()

    def open_left_out(self) -> None:
        self.open_changes()
        self.changes.open_left_out()

    def search(self) -> None:
        self.tabs.setCurrentIndex(self._pages.indexOf(self.log))
        self.log.open_search()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._offer_tools()

    def _offer_tools(self) -> None:
        """The log's buttons give way to the names of the tabs; the log's menu and Ctrl+F remain."""
        fit = self.tabs.sizeHint().width() + self._log_tools.sizeHint().width() <= self.width()
        has_log = self._pages.currentWidget() is self.log and self.log.model.rowCount() > 0
        self._log_tools.setVisible(fit and has_log)
