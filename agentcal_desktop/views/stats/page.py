"""The statistics page."""

from datetime import datetime

from PySide6.QtCore import QLocale
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QSizePolicy, QStackedWidget, QWidget

from agentcal_desktop.domain.statistics import Figures
from agentcal_desktop.models.refresher import Refresher
from agentcal_desktop.views import words
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.page_header import PageHeader, days_text
from agentcal_desktop.views.stats.chart import ChartCard
from agentcal_desktop.views.stats.readings import (
    NOTHING,
    Readings,
    Step,
    count_text,
    percent_text,
    short_count_text,
)
from agentcal_desktop.views.widgets.buttons import Button, Segmented
from agentcal_desktop.views.widgets.empty import EmptyState
from agentcal_desktop.views.widgets.labels import ElidedLabel
from agentcal_desktop.views.widgets.layouts import column, scrolled

STEP_PREF = "stats/step"
_TWO_COLUMNS_FROM = 680


def _headline_cost(cost: float) -> str:
    return words.cost_text(cost) if cost < 1000 else "$" + count_text(cost)


class Figure(QFrame):
    """One headline number."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name, self.value = ElidedLabel(name, "section"), ElidedLabel(role="title")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(column(self.name, self.value, spacing=2, margins=(16, 12, 8, 12)))


class StatsPage(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._load = context.loader(self)
        theme = context.theme
        self.steps = Segmented(
            {Step.DAY: self.tr("Day"), Step.WEEK: self.tr("Week"), Step.MONTH: self.tr("Month")},
            self.tr("Group by"),
        )
        if (saved := str(context.prefs.value(STEP_PREF))) in tuple(Step):
            self.steps.set_value(saved)
        self.header = PageHeader(context, self.tr("Statistics"), "calendar", self.steps)
        self.figures = {
            "completed": Figure(self.tr("Completed")),
            "success": Figure(self.tr("Success rate")),
            "duration": Figure(self.tr("Mean duration")),
            "tokens": Figure(self.tr("Tokens")),
            "cost": Figure(self.tr("Cost")),
        }
        self.charts = {
            Readings.completions: ChartCard(theme, self.tr("Completions")),
            Readings.success: ChartCard(theme, self.tr("Success rate")),
            Readings.duration: ChartCard(theme, self.tr("Mean duration")),
            Readings.utilization: ChartCard(theme, self.tr("Utilisation")),
            Readings.tokens: ChartCard(theme, self.tr("Tokens")),
            Readings.cost: ChartCard(theme, self.tr("Cost")),
        }
        self._grid = QGridLayout()
        self._grid.setSpacing(12)
        self._figures = QGridLayout()
        self._figures.setSpacing(12)
        self._columns = 0
        self._arrange(2)
        self._scroller = scrolled(column(self._figures, self._grid, spacing=12, margins=(24, 6, 24, 20)))
        new_button = Button(self.tr("New task"), "primary", icon="plus", theme=theme)
        self.empty = EmptyState(
            theme,
            "chart-column",
            self.tr("Nothing has finished yet"),
            self.tr(
                "Once tasks finish, this page shows how many succeed, how long they take and their cost."
            ),
            new_button,
        )
        self._body = QStackedWidget()
        self._body.addWidget(self._scroller)
        self._body.addWidget(self.empty)
        layout = column(self.header, self._body, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)

        new_button.clicked.connect(lambda: context.new_task())
        self.steps.changed.connect(self._choose_step)
        refresher = Refresher(self, delay_ms=1000)
        refresher.due.connect(self._reload)
        context.project_filter_changed.connect(refresher.now)
        for signal in (context.feed.tasks_changed, context.feed.task_deleted, context.feed.agents_changed):
            signal.connect(refresher.soon)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange(2 if self.width() >= _TWO_COLUMNS_FROM else 1)

    def _arrange(self, columns: int) -> None:
        if columns != self._columns:
            self._columns = columns
            for number, figure in enumerate(self.figures.values()):
                self._figures.removeWidget(figure)
                self._figures.addWidget(figure, *divmod(number, len(self.figures) if columns > 1 else 3))
            for number, card in enumerate(self.charts.values()):
                self._grid.removeWidget(card)
                self._grid.addWidget(card, *divmod(number, columns))

    def _choose_step(self, step: str) -> None:
        self._context.prefs.setValue(STEP_PREF, step)
        self._reload()

    def _reload(self) -> None:
        self._load(self._read)

    async def _read(self) -> None:
        step, first_weekday = Step(self.steps.value()), QLocale().firstDayOfWeek().value - 1
        days = step.days_back(datetime.now().astimezone().date(), first_weekday)
        stats = await self._context.backend.stats.summary(days, self._context.project_filter, first_weekday)
        totals, period = stats.totals, stats.period
        self.header.summary.setText(
            self.tr("{days} · all time: {completed} completed, {failed} failed").format(
                days=days_text(period.first_day, period.last_day),
                completed=count_text(totals.completed_tasks),
                failed=count_text(totals.failed_tasks),
            )
        )
        self._show_figures(period)
        readings = Readings(stats, step)
        for read, card in self.charts.items():
            card.plot.show_series(read(readings))
        self._body.setCurrentWidget(
            self._scroller if totals.completed_tasks or totals.failed_tasks or period.runs else self.empty
        )

    def _show_figures(self, period: Figures) -> None:
        unknown = self.tr("Unknown") if period.runs else NOTHING
        duration, tokens, cost = period.avg_duration_min, period.tokens, period.cost_usd
        if period.unpriced_runs and not cost:  # free runs say nothing about the others
            cost = None
        values = {
            "completed": count_text(period.completed),
            "success": percent_text(period.success_rate),
            "duration": NOTHING if duration is None else words.duration_text(duration),
            "tokens": unknown if tokens is None else short_count_text(tokens),
            "cost": unknown if cost is None else _headline_cost(cost),
        }
        for name, figure in self.figures.items():
            figure.value.setText(values[name])
        partly = cost is not None and period.unpriced_runs
        self.figures["cost"].name.setText(self.tr("Cost, at least") if partly else self.tr("Cost"))
