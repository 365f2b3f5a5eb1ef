"""The main window. It can be shown at once; `attach` gives it the engine."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

from PySide6.QtCore import QEvent, QSettings, Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeySequence, QPaintEvent, QShortcut
from PySide6.QtWidgets import QApplication, QDialog, QFrame, QWidget

from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.shell.pages import PAGE_BY_NAME, PAGES, Page
from agentcal_desktop.views.shell.sidebar import Sidebar
from agentcal_desktop.views.shell.stage import Stage
from agentcal_desktop.views.shell.toasts import Toasts
from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.layouts import row

if TYPE_CHECKING:
    from agentcal_desktop.views.task_panel.panel import TaskPanel

_WELCOME_SKIPPED = "welcome/skipped"


class MainWindow(QFrame):
    painted = Signal()
    close_requested = Signal()

    def __init__(self, theme: Theme, prefs: QSettings, *, demo: bool = False) -> None:
        super().__init__()
        self.setWindowTitle(self.tr("AgentCal (demo)") if demo else "AgentCal")
        self.setWindowIcon(theme.icon("calendar-clock", "accent", 128))
        self.setMinimumSize(1000, 640)
        self.resize(1440, 900)
        self.sidebar = Sidebar(theme, prefs, demo=demo)
        self.stage = Stage()
        self.panel: TaskPanel | None = None
        self._pages: dict[Page, QWidget] = {}
        self.setLayout(row(self.sidebar, self.stage, spacing=0))
        # Holding the focus here keeps a ring off the first button until Tab is pressed.
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocus()

    def attach(self, context: Context) -> None:
        self.context = context
        self.toasts = Toasts(context, self.stage)
        self.sidebar.attach(context)
        self.sidebar.page_chosen.connect(self.show_page)
        context.page_requested.connect(self.show_page)
        context.selection_changed.connect(self._show_task)
        context.new_task_requested.connect(self._new_task)
        context.edit_task_requested.connect(self._edit_task)
        shortcuts: dict[str, Callable[[], object]] = {
            "Ctrl+N": context.new_task,
            "Esc": context.close_task,
            "Ctrl+Z": self.toasts.undo_latest,
            "Ctrl+\\": self.sidebar.toggle_collapsed,
            "Ctrl+Q": self.close,
        }
        for keys, action in shortcuts.items():
            QShortcut(QKeySequence(keys), self).activated.connect(action)

    @property
    def page(self) -> QWidget | None:
        return self.stage.pages.currentWidget()

    def show_page(self, name: str = PAGES[0].name) -> None:
        """Takes the name of a page, or of one of its modes."""
        page = PAGE_BY_NAME[name]
        if page not in self._pages:
            self._pages[page] = page.build(self.context)
            self.stage.pages.addWidget(self._pages[page])
        if name in page.modes:
            cast(Any, self._pages[page]).show_mode(name)
        self.stage.pages.setCurrentWidget(self._pages[page])
        self.sidebar.mark_page(page)
        if self.panel and self.panel.expanded:
            self.context.close_task()

    def show_first_page(self, open_demo: Callable[[], None]) -> None:
        """The calendar, or the first-run page while the home is empty."""
        engine = self.context.engine
        if (
            engine.projects.all()
            or self.context.prefs.value(_WELCOME_SKIPPED, False, bool)
            or engine.tasks.find(TaskQuery(limit=1))[0]
        ):
            self.show_page()
            return
        from agentcal_desktop.views.welcome.page import WelcomePage

        welcome = WelcomePage(self.context, open_demo)
        welcome.skipped.connect(lambda: self.context.prefs.setValue(_WELCOME_SKIPPED, True))
        for signal in (welcome.skipped, welcome.finished):
            signal.connect(lambda: self.show_page())
            signal.connect(welcome.deleteLater)
        self.stage.pages.addWidget(welcome)

    def come_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def dispose(self) -> None:
        """Closes without asking, dialogs included, and stops every timer that would read the engine."""
        if self.panel:
            self.panel.save()
        for dialog in self.findChildren(QDialog):
            dialog.done(QDialog.DialogCode.Rejected)
        self.hide()
        self.deleteLater()
        QApplication.sendPostedEvents(self, QEvent.Type.DeferredDelete)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self.painted.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.close_requested.emit()

    def _show_task(self, task_id: str | None) -> None:
        if task_id is not None:
            if self.panel is None:
                from agentcal_desktop.views.task_panel.panel import TaskPanel

                self.panel = TaskPanel(self.context)
                self.panel.expand_toggled.connect(self.stage.expand_panel)
                self.stage.set_panel(self.panel)
            self.panel.show_task(task_id)
        elif self.panel and (focused := self.focusWidget()) and self.panel.isAncestorOf(focused):
            self.setFocus()
        self.stage.slide_panel(opened=task_id is not None)

    def _new_task(self, prefill: dict[str, Any]) -> None:
        from agentcal_desktop.views.forms.task import TaskForm

        TaskForm(self.context, self, prefill=prefill).open()

    def _edit_task(self, task_id: str) -> None:
        from agentcal_desktop.views.forms.task import TaskForm

        if task := self.context.attempt(lambda: self.context.engine.tasks.get(task_id)):
            TaskForm(self.context, self, task).open()
