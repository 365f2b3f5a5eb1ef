"""The day, week or month on show."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import StrEnum

from PySide6.QtCore import QCoreApplication, QLocale

from agentcal_desktop.domain.days import month_grid, week_of
from agentcal_desktop.views.words import date_text


class Mode(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"


def day_name(day: date) -> str:
    #: A Qt date pattern, as in "Wed 11 March"
    return date_text(day, QCoreApplication.translate("Calendar", "ddd d MMMM"))


@dataclass(frozen=True, slots=True)
class Period:
    mode: Mode
    anchor: date

    def days(self) -> list[date]:
        first_weekday = QLocale().firstDayOfWeek().value - 1
        if self.mode is Mode.MONTH:
            return month_grid(self.anchor, first_weekday)
        return week_of(self.anchor, first_weekday) if self.mode is Mode.WEEK else [self.anchor]

    def shifted(self, steps: int) -> "Period":
        if self.mode is Mode.MONTH:
            year, month = divmod(self.anchor.year * 12 + self.anchor.month - 1 + steps, 12)
            return replace(self, anchor=date(year, month + 1, 1))
        return replace(self, anchor=self.anchor + timedelta(days=steps * len(self.days())))

    def titles(self) -> list[str]:
        """Ways to name the period, the fullest first."""
        if self.mode is Mode.DAY:
            #: A Qt date pattern, as in "Wed 11 Mar"
            short = date_text(self.anchor, QCoreApplication.translate("Calendar", "ddd d MMM"))
            return [day_name(self.anchor), short]
        #: A Qt date pattern, as in "March 2026"
        long_month = QCoreApplication.translate("Calendar", "MMMM yyyy")
        #: A Qt date pattern, as in "Mar 2026"
        short_month = QCoreApplication.translate("Calendar", "MMM yyyy")
        days = self.days()
        if self.mode is Mode.MONTH or days[0].month == days[-1].month:
            return [date_text(self.anchor, long_month), date_text(self.anchor, short_month)]
        span = QCoreApplication.translate("Calendar", "{first} – {last}")
        first_pattern = "MMM" if days[0].year == days[-1].year else short_month
        return [
            span.format(first=date_text(days[0], first_pattern), last=date_text(days[-1], short_month)),
            span.format(first=date_text(days[0], "MMM"), last=date_text(days[-1], "MMM")),
        ]
