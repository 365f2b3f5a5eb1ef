"""The Sources page: each project's sources and agent hours."""

from PySide6.QtWidgets import QWidget

from agentcal_desktop.domain.events import LiveEvent, ProjectEvent, SourceEvent, any_of
from agentcal_desktop.domain.records import Project
from agentcal_desktop.domain.sources import Source
from agentcal_desktop.models.refresher import Refresher
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.page_header import PageHeader
from agentcal_desktop.views.projects.form import ProjectForm
from agentcal_desktop.views.sources.card import SourceCard
from agentcal_desktop.views.sources.form import SourceForm
from agentcal_desktop.views.sources.hours_form import HoursForm, clock_times
from agentcal_desktop.views.sources.notes_form import NotesForm
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.empty import EmptyState
from agentcal_desktop.views.widgets.focus import tab_as_laid_out
from agentcal_desktop.views.widgets.labels import ElidedLabel
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row, scrolled
from agentcal_desktop.views.words import clock_format


class ProjectLine(QWidget):
    def __init__(self, context: Context, project: Project) -> None:
        super().__init__()
        self._project = project
        self._name = ElidedLabel(role="heading")
        self._hours = Button("", "ghost", icon="moon", theme=context.theme)
        self._hours.clicked.connect(lambda: HoursForm(context, self, self._project).open())
        line = row(self._name, self._hours, margins=(0, 6, 0, 0))
        line.setStretch(0, 1)
        self.setLayout(line)

    def show_project(self, project: Project) -> None:
        self._project = project
        self._name.setText(project.name)
        if project.agent_hours:
            opens, closes = (time.toString(clock_format()) for time in clock_times(project.agent_hours))
            self._hours.setText(self.tr("Agent hours: {opens} – {closes}").format(opens=opens, closes=closes))
        else:
            self._hours.setText(self.tr("Set agent hours"))


class SourcesPage(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.cards: dict[str, SourceCard] = {}
        self._lines: dict[str, ProjectLine] = {}
        self._laid_out: list[QWidget] = []
        self._paste = Button(self.tr("Paste notes"), icon="file-text", theme=context.theme)
        self._paste.clicked.connect(lambda: NotesForm(context, self).open())
        self._add = self._add_button()
        self._header = PageHeader(context, self.tr("Sources"), "radar", self._paste, 4, self._add)
        add_project = Button(self.tr("Add a project"), "primary", icon="plus", theme=context.theme)
        add_project.clicked.connect(lambda: ProjectForm(context, self).open())
        about = self.tr(
            "Issues, Sentry errors and meeting notes become tasks that wait for your yes in the inbox."
        )
        self._no_project = EmptyState(context.theme, "radar", self.tr("No project yet"), about, add_project)
        self._empty = EmptyState(context.theme, "radar", self.tr("No sources yet"), about, self._add_button())
        self._list = column(spacing=10)
        self._body = column(self._list, self._no_project, self._empty, STRETCH, margins=(24, 4, 24, 24))
        for empty in (self._no_project, self._empty):
            self._body.setStretchFactor(empty, 100)
            empty.hide()
        self.setLayout(column(self._header, scrolled(self._body), spacing=0))
        self._load = context.loader(self)
        self._refresher = Refresher(self, 50)
        self._refresher.due.connect(lambda: self._load(self._read))
        context.feed.committed.connect(self._hear)
        context.project_filter_changed.connect(self._refresher.now)

    def _add_button(self) -> Button:
        add = Button(self.tr("Add source"), "primary", icon="plus", theme=self._context.theme)
        add.clicked.connect(lambda: SourceForm(self._context, self).open())
        return add

    def _hear(self, events: list[LiveEvent]) -> None:
        if any_of(events, SourceEvent, ProjectEvent):
            self._refresher.soon()

    async def _read(self) -> None:
        context = self._context
        every_source = await context.backend.sources.all()
        projects = [one for one in context.cached.projects if context.project_filter in (None, one.id)]
        sources = [one for one in every_source if context.project_filter in (None, one.project_id)]
        self._lines = {one.id: self._lines.get(one.id) or ProjectLine(context, one) for one in projects}
        self.cards = {one.id: self.cards.get(one.id) or SourceCard(context, one) for one in sources}
        widgets: list[QWidget] = []
        for project in projects:
            self._lines[project.id].show_project(project)
            widgets.append(self._lines[project.id])
            widgets += [self.cards[source.id] for source in sources if source.project_id == project.id]
        if widgets != self._laid_out:
            self._lay_out(widgets)
        for source in sources:
            self.cards[source.id].show_source(source)
        self._no_project.setVisible(not projects)
        self._empty.setVisible(bool(projects) and not sources)
        for button in (self._paste, self._add):
            button.setEnabled(bool(projects))
        self._header.summary.setText(self._summary(sources))

    def _lay_out(self, widgets: list[QWidget]) -> None:
        for widget in self._laid_out:
            self._list.removeWidget(widget)
            if widget not in widgets:
                widget.hide()
                widget.deleteLater()
        for widget in widgets:
            self._list.addWidget(widget)
        self._laid_out = widgets
        tab_as_laid_out(self)

    def _summary(self, sources: list[Source]) -> str:
        if failing := sum(bool(source.last_error) for source in sources):
            return self.tr("Sources with a problem: {count}").format(count=failing)
        return self.tr("Found work waits in the inbox. You can also drop notes on this window.")
