"""Where a graph's cards and arrows lie, and how they look."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFont, QPainter, QPainterPath, QPainterPathStroker, QPen

from agentcal_desktop.domain.layers import Edge, Place, layered
from agentcal_desktop.views.calendar.typesetting import Line, Typesetter
from agentcal_desktop.views.graph.arrows import curve, draw_arrow
from agentcal_desktop.views.theme import Theme

CARD = QSizeF(196, 58)
_STEP = QSizeF(244, 74)
_MARGIN = 24
_PADDING = QPointF(10, 7)
_KNOB = 9  # the radius of a card's handle and of an arrow's cross


@dataclass(frozen=True, slots=True)
class Node:
    id: str
    title: str
    note: str = ""
    tone: str = "queued"
    icon: str = "clock"
    dashed: bool = False


class Drawing:
    def __init__(self, theme: Theme) -> None:
        self.nodes: dict[str, Node] = {}
        self.cards: dict[str, QRectF] = {}
        self.arrows: dict[Edge, QPainterPath] = {}
        self.bounds = QRectF()
        self._theme = theme
        self._shape: tuple[list[str], list[Edge]] = ([], [])
        self._lines: dict[Node, list[Line]] = {}
        self._typesetter = Typesetter(theme.font(12, QFont.Weight.Medium), theme.font(11))

    def set_graph(self, nodes: Sequence[Node], edges: Sequence[Edge]) -> None:
        shape = [node.id for node in nodes], list(edges)
        if shape != self._shape:
            layout = layered(*shape, columns=max(4, isqrt(len(nodes)) // 3))
            self._shape = shape
            self.cards = {node_id: _card_at(place) for node_id, place in layout.places.items()}
            self.arrows = {edge: self._route(edge, bends) for edge, bends in layout.bends.items()}
            bounds = QRectF()
            for rect in (*self.cards.values(), *(path.boundingRect() for path in self.arrows.values())):
                bounds |= rect
            self.bounds = bounds.adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN)
        self.nodes = {node.id: node for node in nodes}
        self._lines = {node: self._lines[node] for node in nodes if node in self._lines}

    def handle(self, node_id: str) -> QPointF:
        card = self.cards[node_id]
        return QPointF(card.right(), card.center().y())

    def cross(self, edge: Edge) -> QRectF:
        return QRectF(-_KNOB, -_KNOB, 2 * _KNOB, 2 * _KNOB).translated(self.arrows[edge].pointAtPercent(0.5))

    def node_at(self, point: QPointF) -> str | None:
        hits = (key for key, card in self.cards.items() if card.adjusted(0, 0, _KNOB, 0).contains(point))
        return next(hits, None)

    def edge_at(self, point: QPointF) -> Edge | None:
        stroker = QPainterPathStroker()
        stroker.setWidth(12)
        for edge, path in self.arrows.items():
            if _around(path).contains(point) and stroker.createStroke(path).contains(point):
                return edge
        return None

    def paint_arrows(self, painter: QPainter, area: QRectF, lit: str | None, chosen: Edge | None) -> None:
        shown = [(edge, path) for edge, path in self.arrows.items() if _around(path).intersects(area)]
        for edge, path in sorted(shown, key=lambda pair: lit in pair[0] or pair[0] == chosen):
            if edge == chosen or lit in edge:
                draw_arrow(painter, path, self._theme.color("accent"), 2 if edge == chosen else 1.5)
            else:
                draw_arrow(painter, path, self._theme.color("faint"))

    def paint_card(self, painter: QPainter, node: Node, ring: str | None) -> None:
        card, tone = self.cards[node.id], self._theme.tone(node.tone)
        pen = QPen(self._theme.color(ring), 2) if ring else QPen(Qt.PenStyle.NoPen)
        if node.dashed and not ring:
            pen = QPen(tone.text, 1, c=Qt.PenCapStyle.FlatCap)
            pen.setDashPattern([3, 2])
        painter.setPen(pen)
        painter.setBrush(self._theme.color("page") if node.dashed else tone.fill)
        painter.drawRoundedRect(card.adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
        if node not in self._lines:
            room = card.adjusted(_PADDING.x(), _PADDING.y(), -_PADDING.x(), -_PADDING.y())
            self._lines[node] = self._typesetter.set(node.title, node.note, room.width(), room.height(), 17)
        lines = self._lines[node]
        corner = card.topLeft() + _PADDING + QPointF(0, _PADDING.y() * (3 - len(lines)))
        self._paint_icon(painter, node.icon, node.tone, corner + QPointF(0, 1))
        painter.setPen(tone.text)
        for line in lines:
            painter.setFont(line.font)
            painter.drawText(corner + line.origin, line.text)

    def paint_knob(self, painter: QPainter, middle: QPointF, icon: str) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self._theme.color("accent"))
        painter.drawEllipse(middle, _KNOB, _KNOB)
        self._paint_icon(painter, icon, "on_accent", middle - QPointF(6, 6))

    def _paint_icon(self, painter: QPainter, icon: str, color: str, corner: QPointF) -> None:
        sharpness = painter.device().devicePixelRatioF() * max(1, round(painter.transform().m11()))
        painter.drawPixmap(corner, self._theme.pixmap(icon, color, 12, sharpness))

    def _route(self, edge: Edge, bends: list[Place]) -> QPainterPath:
        points = [self.handle(edge[0])]
        for gap in map(_card_at, bends):
            points += [QPointF(x, gap.center().y()) for x in (gap.left(), gap.right())]
        child = self.cards[edge[1]]
        return curve([*points, QPointF(child.left(), child.center().y())])


def _card_at(place: Place) -> QRectF:
    return QRectF(QPointF(place.column * _STEP.width(), round(place.row * _STEP.height())), CARD)


def _around(path: QPainterPath) -> QRectF:
    return path.controlPointRect().adjusted(-6, -6, 6, 6)
