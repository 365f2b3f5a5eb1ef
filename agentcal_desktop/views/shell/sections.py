"""The sidebar's lists of projects and agents."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QWidget

from agentcal_desktop.domain.records import Agent, Project
from agentcal_desktop.domain.states import AgentStatus
from agentcal_desktop.views.agent_health import AGENT_TONES, CheckAgain, check_agent
from agentcal_desktop.views.agents.form import AgentForm
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.projects.form import ProjectForm
from agentcal_desktop.views.removal import remove_agent, remove_project
from agentcal_desktop.views.shell.rows import SidebarRow
from agentcal_desktop.views.widgets.buttons import IconButton
from agentcal_desktop.views.widgets.labels import Label, plain_tooltip
from agentcal_desktop.views.widgets.layouts import STRETCH, boxed, clear, column, row
from agentcal_desktop.views.widgets.menus import Menu
from agentcal_desktop.views.words import agent_status_name


class Section(QWidget):
    def __init__(self, context: Context, title: str, add: str) -> None:
        super().__init__()
        self._context = context
        self.rows: dict[str, SidebarRow] = {}
        self.add_button = IconButton(context.theme, "plus", add, size=24)
        self._list = column(spacing=2)
        heading = row(Label(title, "section"), STRETCH, self.add_button, margins=(10, 12, 3, 0))
        self.setLayout(column(heading, self._list, spacing=2))

    def _start_over(self) -> None:
        clear(self._list)
        self.rows.clear()

    def _add_row(self, record_id: str, entry: SidebarRow) -> None:
        self.rows[record_id] = entry
        self._list.addWidget(entry)

    def _order_tabs(self) -> None:
        """New widgets join the end of the window's tab order; the rows belong after their heading."""
        previous: QWidget = self.add_button
        for index in range(self._list.count()):
            item = self._list.itemAt(index)
            if item and (widget := item.widget()):
                for stop in (widget, *widget.findChildren(CheckAgain)):
                    QWidget.setTabOrder(previous, stop)
                    previous = stop if isinstance(stop, SidebarRow | CheckAgain) else previous

    def _say_empty(self, words: str) -> None:
        self._list.addWidget(boxed(row(Label(words, "small", wrap=True), margins=(10, 2, 10, 4))))


class ProjectSection(Section):
    def __init__(self, context: Context) -> None:
        super().__init__(
            context,
            QCoreApplication.translate("ProjectSection", "Projects"),
            QCoreApplication.translate("ProjectSection", "Add a project"),
        )
        self.add_button.clicked.connect(lambda: ProjectForm(context, self).open())
        context.feed.projects_changed.connect(self._fill)
        context.project_filter_changed.connect(self._mark_filter)
        self._fill()

    def _fill(self) -> None:
        self._start_over()
        for project in self._context.cached.projects:
            entry = SidebarRow(self._context.theme, "folder-git-2", project.name)
            entry.setToolTip(plain_tooltip(project.path))
            entry.clicked.connect(partial(self._toggle_filter, project.id))
            entry.offer_menu(partial(self._fill_menu, project))
            self._add_row(project.id, entry)
        if not self.rows:
            self._say_empty(self.tr("No repository yet"))
        if self._context.project_filter not in self.rows:
            self._context.filter_by_project(None)
        self._mark_filter()
        self._order_tabs()

    def _toggle_filter(self, project_id: str) -> None:
        self._context.filter_by_project(None if project_id == self._context.project_filter else project_id)

    def _mark_filter(self) -> None:
        for project_id, entry in self.rows.items():
            entry.select(project_id == self._context.project_filter)

    def _fill_menu(self, project: Project, menu: Menu) -> None:
        menu.add(self.tr("New task"), lambda: self._context.new_task(project_id=project.id), "plus")
        menu.add(self.tr("Edit"), lambda: ProjectForm(self._context, self, project).open(), "pencil")
        menu.add(
            self.tr("Remove"), lambda: remove_project(self._context, self, project.id), "trash-2", danger=True
        )


class AgentSection(Section):
    def __init__(self, context: Context) -> None:
        super().__init__(
            context,
            QCoreApplication.translate("AgentSection", "Agents"),
            QCoreApplication.translate("AgentSection", "Add an agent"),
        )
        self._outline: list[tuple[str, str | None]] | None = None
        self.add_button.clicked.connect(lambda: AgentForm(context, self).open())
        context.feed.agents_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        agents = self._context.cached.agents
        # Status changes with every run; rebuilding the rows then would lose the keyboard focus.
        if (outline := [(agent.id, agent.problem) for agent in agents]) != self._outline:
            self._outline = outline
            self._fill(agents)
        for agent in agents:
            status = agent_status_name(agent.status)
            if (
                agent.status is AgentStatus.IDLE
                and agent.limited_until
                and agent.limited_until > datetime.now(UTC)
            ):
                status = self.tr("at its limit")
            self.rows[agent.id].describe("bot", agent.name, detail=status, tone=AGENT_TONES[agent.status])

    def _fill(self, agents: Sequence[Agent]) -> None:
        self._start_over()
        for agent in agents:
            entry = SidebarRow(self._context.theme, "bot", agent.name)
            entry.clicked.connect(partial(self._edit, agent.id))
            entry.offer_menu(partial(self._fill_menu, agent.id))
            self._add_row(agent.id, entry)
            if agent.problem:
                problem = Label(translated(agent.problem), wrap=True, selectable=True)
                problem.setObjectName("problem")
                words = row(problem, margins=(6, 0, 0, 0))
                again = row(CheckAgain(self._context, agent.id), STRETCH)
                self._list.addWidget(boxed(column(words, again, spacing=2, margins=(30, 0, 6, 4))))
        if not agents:
            self._say_empty(self.tr("No agent yet"))
        self._order_tabs()

    def _fill_menu(self, agent_id: str, menu: Menu) -> None:
        menu.add(self.tr("Edit"), lambda: self._edit(agent_id), "pencil")
        menu.add(self.tr("Check again"), lambda: check_agent(self._context, agent_id), "refresh-cw")
        menu.add(
            self.tr("Remove"), lambda: remove_agent(self._context, self, agent_id), "trash-2", danger=True
        )

    def _edit(self, agent_id: str) -> None:
        if agent := self._context.cached.agent(agent_id):
            AgentForm(self._context, self, agent).open()
