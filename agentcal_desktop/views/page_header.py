"""A page's title and controls, over a line that sums the page up and the project filter."""

from datetime import date
from functools import partial

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtWidgets import QWidget

from agentcal_desktop.views.calendar.captions import short_title
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.widgets.buttons import Button, no_mnemonic
from agentcal_desktop.views.widgets.labels import ElidedLabel, IconLabel, restyle
from agentcal_desktop.views.widgets.layouts import Item, column, row
from agentcal_desktop.views.widgets.menus import Menu
from agentcal_desktop.views.words import day_text


def days_text(first: date, last: date) -> str:
    span = QCoreApplication.translate("PageHeader", "{first} – {last}")
    return day_text(first) if first == last else span.format(first=day_text(first), last=day_text(last))


class PageHeader(QWidget):
    def __init__(self, context: Context, title: str, icon: str, *controls: Item) -> None:
        super().__init__()
        self._context = context
        self.title = ElidedLabel(title, "title")
        self.summary = ElidedLabel(role="muted")
        self.project_button = Button("", "ghost", icon="list-filter", theme=context.theme)
        self.project_button.setObjectName("projectFilter")
        self.project_button.setAccessibleName(self.tr("Filter by project"))
        first = row(self.title, *controls, spacing=4)
        first.setStretch(0, 1)
        second = row(IconLabel(context.theme, icon, size=14), self.summary, self.project_button)
        second.setStretch(1, 1)
        self.setLayout(column(first, second, spacing=2, margins=(24, 16, 24, 6)))
        self.project_button.clicked.connect(self._choose_project)
        context.project_filter_changed.connect(self._name_project)
        context.feed.projects_changed.connect(self._name_project)
        self._name_project()

    def _name_project(self) -> None:
        project = self._context.feed.project_name(self._context.project_filter)
        name = self.fontMetrics().elidedText(short_title(project), Qt.TextElideMode.ElideRight, 140)
        self.project_button.setText(no_mnemonic(name or self.tr("All projects")))
        restyle(self.project_button, "filtering", bool(project))

    def _choose_project(self) -> None:
        context = self._context
        menu = Menu(context.theme, self)
        names = {project.id: short_title(project.name) for project in context.engine.projects.all()}
        for project_id, name in [(None, self.tr("All projects")), *names.items()]:
            chosen = project_id == context.project_filter
            menu.add(name, partial(context.filter_by_project, project_id), "check" if chosen else None)
        menu.popup_under(self.project_button)
