"""The row of day or agent names above a grid."""

from dataclasses import dataclass
from datetime import date

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFont, QFontMetricsF, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from agentcal_desktop.domain.states import AgentStatus
from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.labels import plain_tooltip
from agentcal_desktop.views.words import date_text

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_GAP = 7


@dataclass(frozen=True, slots=True)
class Heading:
    left: float
    width: float
    name: str
    day: date | None = None  # its number follows the name, and a click opens it
    is_today: bool = False
    is_agent: bool = False
    status: AgentStatus | None = None
    note: str = ""


def paint_day_number(painter: QPainter, theme: Theme, rect: QRectF, text: str, token: str) -> None:
    """Today's number, which has the token "now", is set in a badge."""
    if token == "now":
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.color("now"))
        painter.drawRoundedRect(rect, 6, 6)
    painter.setPen(Qt.GlobalColor.white if token == "now" else theme.color(token))
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)


class Headings(QWidget):
    HEIGHT = 34
    day_clicked = Signal(object)

    def __init__(self, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self.headings: list[Heading] = []
        self._theme = theme
        self._strong, self._plain = theme.font(13, QFont.Weight.DemiBold), theme.font(13)
        self._small = theme.font(12)

    def set_headings(self, headings: list[Heading]) -> None:
        self.headings = headings
        self.setAccessibleName(", ".join(heading.name for heading in headings))
        opens_days = any(heading.day for heading in headings)
        self.setCursor(Qt.CursorShape.PointingHandCursor if opens_days else Qt.CursorShape.ArrowCursor)
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (heading := self._at(event.x())) and heading.is_agent:
            QToolTip.showText(
                event.globalPos(), plain_tooltip(f"{heading.name}\n{heading.note}".strip()), self
            )
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        heading = self._at(event.position().x())
        if event.button() is Qt.MouseButton.LeftButton and heading and heading.day:
            self.day_clicked.emit(heading.day)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), self._theme.color("page"))
            for heading in self.headings:
                area = QRectF(heading.left, 3, heading.width, 21)
                (self._paint_agent if heading.is_agent else self._paint_day)(painter, heading, area)
            if self.headings:
                left = self.headings[0].left
                line = QRectF(left, self.HEIGHT - 1, self.width() - left, 1)
                painter.fillRect(line, self._theme.color("hairline"))

    def _at(self, x: float) -> Heading | None:
        return next((each for each in self.headings if each.left <= x < each.left + each.width), None)

    def _paint_day(self, painter: QPainter, heading: Heading, area: QRectF) -> None:
        number = date_text(heading.day, "d") if heading.day else ""
        name_width = QFontMetricsF(self._plain).horizontalAdvance(heading.name)
        number_width = 25 if heading.is_today else QFontMetricsF(self._strong).horizontalAdvance(number)
        gap = min(_GAP, max(2, area.width() - name_width - number_width - 8)) if number else 0
        left = area.center().x() - (name_width + gap + number_width) / 2
        painter.setFont(self._plain)
        painter.setPen(self._theme.color("muted"))
        painter.drawText(QRectF(left, area.top(), name_width + 2, area.height()), _LEFT, heading.name)
        painter.setFont(self._strong)
        badge = QRectF(round(left + name_width + gap), area.top(), number_width, area.height())
        paint_day_number(painter, self._theme, badge, number, "now" if heading.is_today else "text")

    def _paint_agent(self, painter: QPainter, heading: Heading, area: QRectF) -> None:
        metrics = QFontMetricsF(self._strong)
        dot_width = 15 if heading.status else 0
        name = metrics.elidedText(heading.name, Qt.TextElideMode.ElideRight, area.width() - dot_width - 8)
        width = dot_width + metrics.horizontalAdvance(name)
        note_width = _GAP + QFontMetricsF(self._small).horizontalAdvance(heading.note)
        has_note = bool(heading.note) and width + note_width < area.width() - 8
        left = area.center().x() - (width + has_note * note_width) / 2
        if heading.status:
            tone = {AgentStatus.BUSY: "running", AgentStatus.IDLE: "completed", AgentStatus.OFFLINE: "failed"}
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self._theme.tone(tone[heading.status]).text)
            painter.drawEllipse(QPointF(left + 3.5, area.center().y()), 3.5, 3.5)
        painter.setFont(self._strong)
        painter.setPen(self._theme.color("text" if heading.status else "muted"))
        painter.drawText(area.adjusted(left + dot_width - area.left(), 0, 0, 0), _LEFT, name)
        if has_note:
            painter.setFont(self._small)
            painter.setPen(self._theme.color("muted"))
            painter.drawText(area.adjusted(left + width + _GAP - area.left(), 0, 0, 0), _LEFT, heading.note)
