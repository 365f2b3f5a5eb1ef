"""A chart on a card. Pointing at it, or the arrow keys, reads a value out above it."""

from math import ceil, floor, log10, nan

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QFrame, QGraphicsRectItem

from agentcal_desktop.views.stats.series import Series
from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.labels import ElidedLabel, Label
from agentcal_desktop.views.widgets.layouts import column

_SIDE, _FOOT, _HEAD = 50, 22, 8
_LABEL_WIDTH = 64
_WIDEST_BAR = 56


class Plot(pg.GraphicsView):  # type: ignore[misc]
    """A bare view box with two axes: a `PlotItem` would spend most of its time building menus."""

    pointed = Signal(object)  # a place, or None

    def __init__(self, theme: Theme, name: str) -> None:
        self.series: Series | None = None
        super().__init__(background=None)
        self.place: int | None = None
        self._theme = theme
        self.box = pg.ViewBox(enableMouse=False, enableMenu=False)
        self.box.disableAutoRange()
        self._side = pg.AxisItem("left", linkView=self.box)
        self._foot = pg.AxisItem("bottom", linkView=self.box)
        self._side.setZValue(-1000)
        self._side.setGrid(255)
        self._side.setStyle(hideOverlappingLabels=False, tickTextOffset=8)
        self._foot.setStyle(
            tickLength=0, tickTextOffset=6, hideOverlappingLabels=False, textFillLimits=[(0, 1)]
        )
        self._band = QGraphicsRectItem()
        self._band.setPen(Qt.PenStyle.NoPen)
        self._band.setZValue(-1)
        self.bars: list[pg.BarGraphItem] = []
        self.curve = pg.PlotCurveItem(antialias=True)
        self.dots = pg.ScatterPlotItem(pen=None, antialias=True)
        for item in (self._band, self.curve, self.dots):
            self.box.addItem(item, ignoreBounds=True)
        for item in (self._side, self._foot, self.box):
            self.addItem(item)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumHeight(130)
        theme.changed.connect(self._draw)

    def show_series(self, series: Series) -> None:
        self.series = series
        self._draw()
        self._point_at(self.place if self.place is not None and self.place < len(series) else None)

    def point_of(self, place: int) -> QPoint:
        x = self.box.mapViewToScene(QPointF(place, 0)).x()
        return QPoint(round(x), self.height() // 2)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None and self.series is not None:
            self._draw()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.series:
            place = round(self.box.mapSceneToView(event.position()).x())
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
        self.place = place
        self._band.setVisible(place is not None)
        self._band.setX(place or 0)
        self.pointed.emit(place)

    def _draw(self) -> None:
        if (series := self.series) is None or not self.isVisible():
            return
        width, height, count = self.width() - _SIDE - 8, self.height() - _FOOT - _HEAD, max(len(series), 1)
        self.box.setGeometry(_SIDE, _HEAD, width, height)
        self._side.setGeometry(0, _HEAD, _SIDE, height)
        self._foot.setGeometry(_SIDE, _HEAD + height, width, _FOOT)
        highest = self._draw_line(series) if series.line else self._draw_bars(series, width / count)
        marks = _marks(series.ceiling or highest or 1)
        self.box.setRange(xRange=(-0.5, count - 0.5), yRange=(0, marks[-1] * 1.04), padding=0)
        self._band.setRect(-0.5, 0, 1, marks[-1] * 1.04)
        self._band.setBrush(self._theme.color("pressed"))
        self._band.setOpacity(0.6)
        # A scale beside nothing but unknowns would read as zero.
        self._side.setTicks([[(mark, series.value_text(mark) if highest else "") for mark in marks]])
        every = ceil(count * _LABEL_WIDTH / max(width, 1))
        room = int(width / count * every) - 6
        self._foot.setTicks(
            [
                [
                    (
                        place,
                        self.fontMetrics().elidedText(series.label(place), Qt.TextElideMode.ElideRight, room),
                    )
                    for place in range(len(series) - 1 - every // 2, -1, -every)
                ]
            ]
        )
        for axis in (self._side, self._foot):
            axis.setPen(pg.mkPen(None))
            axis.setTickPen(self._theme.color("border" if self._theme.dark else "hairline"))
            axis.setTextPen(self._theme.color("muted"))
            axis.setTickFont(self._theme.font(11))
        if not series.line:
            self._draw_dots(list(series.unknown), [marks[-1] * 0.04] * len(series.unknown), None)

    def showEvent(self, event: QEvent) -> None:
        super().showEvent(event)
        self._draw()

    def _draw_line(self, series: Series) -> float:
        ((token, values),) = series.layers.items()
        known = {place: value for place, value in enumerate(values) if value is not None}
        pen = pg.mkPen(self._theme.color(token), width=2)
        self.curve.setData([nan if value is None else value for value in values], pen=pen, connect="finite")
        self._draw_dots(list(known), list(known.values()), token)
        return max(known.values(), default=0)

    def _draw_dots(self, places: list[int], heights: list[float], token: str | None) -> None:
        """With no colour they are rings, which stand for an unknown value."""
        brush = pg.mkBrush(self._theme.color(token) if token else None)
        pen = pg.mkPen(None if token else self._theme.color("muted"))
        self.dots.setData(places, heights, size=5, brush=brush, pen=pen)

    def _draw_bars(self, series: Series, place_width: float) -> float:
        tops = [0.0] * len(series)
        while self.bars:
            self.box.removeItem(self.bars.pop())
        for token, values in series.layers.items() if series else ():
            heights = [value or 0.0 for value in values]
            bars = pg.BarGraphItem(
                x=list(range(len(series))),
                y0=tops,
                height=heights,
                width=min(0.66, _WIDEST_BAR / max(place_width, 1)),
                pen=pg.mkPen(None),
                brush=self._theme.color(token),
            )
            self.bars.append(bars)
            self.box.addItem(bars, ignoreBounds=True)
            tops = [top + height for top, height in zip(tops, heights, strict=True)]
        return max(tops, default=0)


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
