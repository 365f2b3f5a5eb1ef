"""A chart on a card. Pointing at it, or the arrow keys, reads a value out above it."""

from math import ceil, floor, log10, nan

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QFrame

from agentcal_desktop.views.stats.series import Series
from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.labels import ElidedLabel, Label
from agentcal_desktop.views.widgets.layouts import column

_SIDE, _FOOT, _HEAD = 54, 22, 8
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LABEL_WIDTH = 64
_WIDEST_BAR = 56


class Plot(pg.GraphicsView):  # type: ignore[misc]
    """A bare view box over painted scales: six `PlotItem`s take longer to build than a page may."""

    pointed = Signal(object)  # a place, or None

    def __init__(self, theme: Theme, name: str) -> None:
        super().__init__(background=None)
        self.series: Series | None = None
        self.place: int | None = None
        self._theme = theme
        self.box = pg.ViewBox(enableMouse=False, enableMenu=False)
        self.box.disableAutoRange()
        self._marks: list[tuple[float, str]] = []
        self._top = 1.0
        self.bars: list[pg.BarGraphItem] = []
        self.curve: pg.PlotCurveItem | None = None
        self.dots: pg.ScatterPlotItem | None = None
        self._font = theme.font(11)
        self.addItem(self.box)
        self.setCacheMode(self.CacheModeFlag.CacheNone)  # pyqtgraph would keep showing the first scales
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumHeight(130)
        theme.changed.connect(self._draw)

    def show_series(self, series: Series) -> None:
        shown, self.series = self.series, series
        if shown is None or (shown.layers, shown.unknown) != (series.layers, series.unknown):
            self._draw()
        self.viewport().update()
        self._point_at(self.place if self.place is not None and self.place < len(series) else None)

    def point_of(self, place: int) -> QPoint:
        return self._column(place).center().toPoint()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:
            self.box.setGeometry(self._area())
            self._size_bars()
            self.box.updateMatrix()  # otherwise the first paint triggers a second

    def drawBackground(self, painter: QPainter, rect: QRectF) -> None:
        if not (series := self.series):
            return
        area, color = self._area(), self._theme.color
        if self.place is not None:
            painter.fillRect(self._column(self.place), color("hover"))
        painter.setFont(self._font)
        painter.setPen(color("muted"))
        for mark, text in self._marks:
            y = round(area.bottom() - mark / self._top * area.height())
            painter.fillRect(QRectF(area.left(), y, area.width(), 1), color("hover" if mark else "border"))
            painter.drawText(QRectF(0, y - 8, _SIDE - 8, 16), _RIGHT, text)
        every = ceil(_LABEL_WIDTH / self._column(0).width())
        room = self._column(0).width() * every - 6
        for place in range(len(series) - 1 - every // 2, -1, -every):
            text = painter.fontMetrics().elidedText(
                series.label(place), Qt.TextElideMode.ElideRight, int(room)
            )
            under = QRectF(self._column(place).center().x() - room / 2, area.bottom() + 3, room, _FOOT - 3)
            painter.drawText(under, Qt.AlignmentFlag.AlignCenter, text)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.series:
            place = floor((event.position().x() - _SIDE) / self._column(0).width())
            self._point_at(place if 0 <= place < len(self.series) else None)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the page scrolls

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._point_at(len(self.series) - 1 if self.series else None)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        last = len(self.series or ()) - 1
        here = last if self.place is None else self.place
        moves = {
            Qt.Key.Key_Left: here - 1,
            Qt.Key.Key_Right: here + 1,
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_End: last,
        }
        if self.series and event.key() in moves:
            self._point_at(min(max(moves[Qt.Key(event.key())], 0), last))
        else:
            event.ignore()

    def _point_at(self, place: int | None) -> None:
        if place != self.place:
            self.place = place
            self.viewport().update()
        self.pointed.emit(place)

    def _area(self) -> QRectF:
        return QRectF(_SIDE, _HEAD, max(self.width() - _SIDE - 8, 1), max(self.height() - _HEAD - _FOOT, 1))

    def _column(self, place: int) -> QRectF:
        area = self._area()
        width = area.width() / max(len(self.series or ()), 1)
        return QRectF(area.left() + place * width, area.top(), width, area.height())

    def _draw(self) -> None:
        self.box.clear()
        self.bars, self.curve, self.dots = [], None, None
        self.viewport().update()
        if not (series := self.series):
            return
        highest = self._add_line(series) if series.line else self._add_bars(series)
        marks = _marks(series.ceiling or highest or 1)
        # A scale beside nothing but unknowns would read as zero.
        self._marks = [(mark, series.value_text(mark) if highest or series.ceiling else "") for mark in marks]
        self._top = marks[-1] * 1.04
        if series.unknown:
            low = [self._top * 0.05] * len(series.unknown)
            self._add_dots(list(series.unknown), low, pen=self._theme.color("muted"), brush=None)
        self.box.setRange(xRange=(-0.5, len(series) - 0.5), yRange=(0, self._top), padding=0)
        self.box.updateMatrix()

    def _add_line(self, series: Series) -> float:
        ((token, values),) = series.layers.items()
        color = self._theme.color(token)
        heights = [nan if value is None else value for value in values]
        self.curve = pg.PlotCurveItem(heights, pen=pg.mkPen(color, width=2), connect="finite", antialias=True)
        self.box.addItem(self.curve, ignoreBounds=True)
        known = {place: value for place, value in enumerate(values) if value is not None}
        self._add_dots(list(known), list(known.values()), pen=None, brush=color)
        return max(known.values(), default=0)

    def _add_dots(self, places: list[int], heights: list[float], **look: QColor | None) -> None:
        self.dots = pg.ScatterPlotItem(places, heights, size=5, antialias=True, **look)
        self.box.addItem(self.dots, ignoreBounds=True)

    def _add_bars(self, series: Series) -> float:
        tops = [0.0] * len(series)
        for token, values in series.layers.items():
            heights = [value or 0.0 for value in values]
            bars = pg.BarGraphItem(
                x=list(range(len(series))),
                y0=tops,
                height=heights,
                width=self._bar_width(),
                pen=pg.mkPen(None),
                brush=self._theme.color(token),
            )
            self.bars.append(bars)
            self.box.addItem(bars, ignoreBounds=True)
            tops = [top + height for top, height in zip(tops, heights, strict=True)]
        return max(tops)

    def _bar_width(self) -> float:
        return min(0.66, _WIDEST_BAR / self._column(0).width())

    def _size_bars(self) -> None:
        for bars in self.bars:
            if bars.opts["width"] != self._bar_width():
                bars.setOpts(width=self._bar_width())


def _marks(highest: float) -> list[float]:
    """Up to five round values, from zero to at least the highest."""
    unit = 10.0 ** floor(log10(highest / 4))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size * 5 >= highest)
    return [step * number for number in range(ceil(highest / step - 1e-9) + 1)]


class ChartCard(QFrame):
    def __init__(self, theme: Theme, title: str) -> None:
        super().__init__()
        self.reading = ElidedLabel(role="small")
        self.plot = Plot(theme, title)
        layout = column(
            Label(title, "strong"), self.reading, 4, self.plot, spacing=2, margins=(16, 14, 12, 8)
        )
        layout.setStretchFactor(self.plot, 1)
        self.setLayout(layout)
        self.plot.pointed.connect(self._read_out)

    def _read_out(self, place: int | None) -> None:
        if (series := self.plot.series) is not None:
            self.reading.setText(series.summary if place is None else series.reading(place))
            self.plot.setAccessibleDescription(self.reading.text())
