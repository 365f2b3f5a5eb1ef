"""A page's title and controls, over a line that sums the page up and the project filter."""

from datetime import date

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QWidget

from agentcal_desktop.views.context import Context
from agentcal_desktop.views.project_filter import ProjectFilter
from agentcal_desktop.views.widgets.labels import ElidedLabel, IconLabel
from agentcal_desktop.views.widgets.layouts import Item, column, row
from agentcal_desktop.views.words import day_text


def days_text(first: date, last: date) -> str:
    span = QCoreApplication.translate("PageHeader", "{first} – {last}")
    return day_text(first) if first == last else span.format(first=day_text(first), last=day_text(last))


class PageHeader(QWidget):
    def __init__(self, context: Context, title: str, icon: str, *controls: Item) -> None:
        super().__init__()
        self.title = ElidedLabel(title, "title")
        self.summary = ElidedLabel(role="muted")
        self.project_button = ProjectFilter(context)
        first = row(self.title, *controls, spacing=4)
        first.setStretch(0, 1)
        second = row(IconLabel(context.theme, icon, size=14), self.summary, self.project_button)
        second.setStretch(1, 1)
        self.setLayout(column(first, second, spacing=2, margins=(24, 16, 24, 6)))
