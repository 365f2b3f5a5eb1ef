"""Dependency arrows, for the graph and the timeline."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

HEAD = 6


def curve(points: Sequence[QPointF]) -> QPainterPath:
    """Leaves and reaches each point heading right, and stops where the head begins."""
    path = QPainterPath(points[0])
    for end in (*points[1:-1], points[-1] - QPointF(HEAD, 0)):
        start = path.currentPosition()
        pull = QPointF(max((end.x() - start.x()) / 2, 16), 0)
        path.cubicTo(start + pull, end - pull, end)
    return path


def draw_arrow(painter: QPainter, path: QPainterPath, color: QColor, width: float = 1) -> None:
    painter.setPen(QPen(color, width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawPath(path)
    base = path.currentPosition()
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(color)
    painter.drawPolygon([base + QPointF(0, -3.5), base + QPointF(HEAD, 0), base + QPointF(0, 3.5)])
