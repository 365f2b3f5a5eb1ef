"""The first-run page: a project, an agent, a first task."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from agentcal_desktop.domain.records import Agent
from agentcal_desktop.domain.states import AgentStatus
from agentcal_desktop.views.agent_health import CheckAgain
from agentcal_desktop.views.agents.form import AgentForm
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.projects.form import ProjectForm
from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.labels import ElidedLabel, IconLabel, Label, Pill, restyle
from agentcal_desktop.views.widgets.layouts import STRETCH, boxed, clear, column, row, scrolled


class Step(QFrame):
    def __init__(self, theme: Theme, icon: str, title: str, text: str, action: str) -> None:
        super().__init__()
        self._icon = icon
        self.done = False
        self._mark = IconLabel(theme, icon, size=20)
        self.button = Button(action)
        self.details = column(spacing=6)
        words = column(Label(title, "strong"), Label(text, "muted", wrap=True), spacing=3)
        head = row(self._mark, words, self.button, spacing=14)
        head.setStretch(1, 1)
        head.setAlignment(self._mark, Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(head, row(34, self.details, spacing=0), margins=(18, 16, 18, 12)))

    def show_progress(self, *, done: bool, is_next: bool) -> None:
        self.done = done
        self._mark.set_icon("circle-check" if done else self._icon, "running" if done else "muted")
        restyle(self.button, "kind", "primary" if is_next else "plain")


class WelcomePage(QWidget):
    finished = Signal()
    skipped = Signal()

    def __init__(self, context: Context, open_demo: Callable[[], None]) -> None:
        super().__init__()
        self._context = context
        theme = context.theme
        self.project = Step(
            theme,
            "folder-git-2",
            self.tr("Add a git repository"),
            self.tr("Each task gets its own worktree and branch. Your checkout is not touched."),
            self.tr("Add project"),
        )
        self.agent = Step(
            theme,
            "bot",
            self.tr("Connect an agent"),
            self.tr("Codex, Claude Code, or any program that reads a task and does it."),
            self.tr("Add agent"),
        )
        self.task = Step(
            theme,
            "calendar-plus",
            self.tr("Put a task on the calendar"),
            self.tr("Watch it live, redirect it as it works, and find the commits on its branch."),
            self.tr("New task"),
        )
        demo = Button(self.tr("Open the demo"), icon="flask-conical", theme=theme)
        skip = Button(self.tr("Skip"), "ghost")
        self.project.button.clicked.connect(lambda: ProjectForm(context, self).open())
        self.agent.button.clicked.connect(lambda: AgentForm(context, self).open())
        self.task.button.clicked.connect(lambda: context.new_task())
        demo.clicked.connect(lambda: open_demo())
        skip.clicked.connect(self.skipped)

        sheet = boxed(
            column(
                IconLabel(theme, "calendar-clock", "accent", 36),
                Label(self.tr("Welcome to AgentCal"), "display"),
                Label(self.tr("Plan your coding agents' work on a calendar. Three steps to begin."), "muted"),
                10,
                self.project,
                self.agent,
                self.task,
                6,
                row(
                    demo,
                    Label(self.tr("Sample data in its own window. No account needed."), "small"),
                    STRETCH,
                    skip,
                ),
                spacing=10,
            )
        )
        sheet.setFixedWidth(680)
        centred = column(STRETCH, row(STRETCH, sheet, STRETCH), STRETCH, margins=(24, 24, 24, 48))
        self.setLayout(column(scrolled(centred)))
        context.feed.projects_changed.connect(self._refresh)
        context.feed.agents_changed.connect(self._refresh)
        context.feed.tasks_changed.connect(self.finished)
        self._refresh()

    def _refresh(self) -> None:
        projects, agents = self._context.cached.projects, self._context.cached.agents
        clear(self.project.details)
        for project in projects:
            names = row(ElidedLabel(project.name, "strong"), ElidedLabel(project.path, "small"), STRETCH)
            self.project.details.addLayout(names)
        clear(self.agent.details)
        for agent in agents:
            self._list_agent(agent)
        has_agent = any(agent.status is not AgentStatus.OFFLINE for agent in agents)
        self.project.show_progress(done=bool(projects), is_next=not projects)
        self.agent.show_progress(done=has_agent, is_next=bool(projects) and not has_agent)
        self.task.show_progress(done=False, is_next=bool(projects) and has_agent)

    def _list_agent(self, agent: Agent) -> None:
        theme, name = self._context.theme, ElidedLabel(agent.name, "strong")
        if agent.status is AgentStatus.OFFLINE:
            state = Pill(theme, self.tr("Offline"), "failed", "x")
            self.agent.details.addLayout(row(name, state, CheckAgain(self._context, agent.id), STRETCH))
            self.agent.details.addWidget(
                Label(translated(agent.problem), "small", wrap=True, selectable=True)
            )
        else:
            state = Pill(theme, self.tr("Ready"), "running", "check")
            self.agent.details.addLayout(row(name, state, ElidedLabel(agent.version or "", "small"), STRETCH))
