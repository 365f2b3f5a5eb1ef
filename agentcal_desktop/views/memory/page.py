"""The Memory page: the three layers, and the skills as its other tab."""

from functools import partial

from PySide6.QtCore import QEvent, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QStackedWidget, QWidget

from agentcal_desktop.domain.events import (
    ConfigUpdated,
    LiveEvent,
    MemoryEvent,
    MemoryUsed,
    ProjectEvent,
    RunUpdated,
    SkillEvent,
    TaskDeleted,
    any_of,
)
from agentcal_desktop.domain.memory import Layer
from agentcal_desktop.models.refresher import Refresher
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.memory.form import EntryForm
from agentcal_desktop.views.memory.layer import LayerSection
from agentcal_desktop.views.page_header import PageHeader
from agentcal_desktop.views.skills.install import InstallForm
from agentcal_desktop.views.skills.library import SkillLibrary
from agentcal_desktop.views.widgets.buttons import Button, Segmented
from agentcal_desktop.views.widgets.focus import tab_as_laid_out
from agentcal_desktop.views.widgets.inputs import SearchInput
from agentcal_desktop.views.widgets.layouts import STRETCH, boxed, column, row, scrolled
from agentcal_desktop.views.widgets.menus import Menu

_CONCERNS = (MemoryEvent, MemoryUsed, SkillEvent, RunUpdated, TaskDeleted, ProjectEvent, ConfigUpdated)


class MemoryPage(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, theme = context, context.theme
        self._load = context.loader(self)
        self.tabs = Segmented({"memory": self.tr("Memory"), "skills": self.tr("Skills")}, self.tr("Show"))
        self._add = Button(self.tr("Remember"), "primary", icon="plus", theme=theme)
        self._install = Button(self.tr("Install a skill"), "primary", icon="plus", theme=theme)
        self.header = PageHeader(context, "", "brain", self.tabs, 4, self._add, self._install)
        self.search = SearchInput(theme, self.tr("Search memory"))
        self._folder = Button(self.tr("Open folder"), "ghost", icon="folder-open", theme=theme)
        self.layers = self._build_layers()
        self.skills = SkillLibrary(context)
        entries = scrolled(column(*self.layers.values(), STRETCH, spacing=20, margins=(24, 8, 24, 24)))
        search = row(self.search, STRETCH, margins=(24, 4, 24, 8))
        search.setStretch(0, 1000)
        self._stack = QStackedWidget()
        self._stack.addWidget(boxed(column(search, entries, spacing=0)))
        self._stack.addWidget(self.skills)
        self.setLayout(column(self.header, self._stack, spacing=0))

        self._refresher = Refresher(self, 100)
        self._refresher.due.connect(lambda: self._load(self._refresh))
        self.tabs.changed.connect(self.show_mode)
        self._add.clicked.connect(lambda: EntryForm(context, self).open())
        self._install.clicked.connect(lambda: InstallForm(context, self).open())
        self._folder.clicked.connect(self._choose_folder)
        self.search.textChanged.connect(self._refresher.soon)
        for section in self.layers.values():
            section.wants_more.connect(self._refresher.now)
        context.project_filter_changed.connect(self._refresher.now)
        context.feed.committed.connect(self._hear)
        self.show_mode("memory")

    def _build_layers(self) -> dict[Layer, LayerSection]:
        section = partial(LayerSection, self._context)
        return {
            Layer.LONG_TERM: section(
                self.tr("Long-term"),
                self.tr("Your preferences and general lessons, for every project"),
                self.tr("Tell an agent how you like things done, and it can keep that here."),
            ),
            Layer.PROJECT: section(
                self.tr("Project"),
                self.tr("Decisions and conventions, as Markdown files, for their own project alone"),
                self.tr("Agents note conventions here as they work. You can add your own."),
                self._folder,
            ),
            Layer.TASK: section(
                self.tr("Task"),
                self.tr("A summary of each run, for retries and for tasks that depend on it"),
                self.tr("Each run leaves a summary here when it ends."),
            ),
        }

    def show_mode(self, mode: str) -> None:
        self.tabs.set_value(mode)
        of_skills = mode == "skills"
        self.header.title.setText(self.tr("Skills") if of_skills else self.tr("Memory"))
        self._stack.setCurrentIndex(int(of_skills))
        self._add.setVisible(not of_skills)
        self._install.setVisible(of_skills)
        self.header.project_button.setEnabled(not of_skills)
        self._refresher.now()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.ActivationChange and self.isActiveWindow():
            self._refresher.soon()  # the files may have been edited in another program

    def _hear(self, events: list[LiveEvent]) -> None:
        if any_of(events, *_CONCERNS):
            self._refresher.soon()

    async def _refresh(self) -> None:
        context = self._context
        if self.tabs.value() == "skills":
            self.header.summary.setText(self.tr("Instructions that agents load when the work calls for them"))
            self.skills.show_skills(await context.backend.skills.all())
        else:
            self.header.summary.setText(self._summary())
            self._folder.setVisible(bool(context.cached.projects))
            words = self.search.text().strip()
            limits = {layer: section.limit for layer, section in self.layers.items()}
            found = await context.backend.memory.find(limits, context.project_filter, words)
            for layer, (entries, total) in found.items():
                self.layers[layer].show_entries(entries, total, bool(words))
        tab_as_laid_out(self)

    def _summary(self) -> str:
        if budget := self._context.cached.config.memory_budget_chars:
            text = self.tr("Each run is told the most relevant entries, up to {count} characters")
            return text.format(count=self.locale().toString(budget))
        return self.tr("Memory is switched off in Settings, so agents are told none of this")

    def _choose_folder(self) -> None:
        chosen = self._context.project_filter
        projects = [project for project in self._context.cached.projects if chosen in (None, project.id)]
        if len(projects) == 1:
            return self._open_folder_of(projects[0].id)
        menu = Menu(self._context.theme, self)
        for project in projects:
            menu.add(project.name, partial(self._open_folder_of, project.id), "folder")
        return menu.popup_under(self._folder)

    def _open_folder_of(self, project_id: str) -> None:
        context, failure = self._context, self.tr("No file manager could open {path}.")

        async def open_folder() -> None:
            folder = await context.backend.memory.folder(project_id)
            if not QDesktopServices.openUrl(QUrl.fromLocalFile(folder)):
                context.error_raised.emit(failure.format(path=folder))

        context.launch(open_folder())
