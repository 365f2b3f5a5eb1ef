"""Moving among painted shapes with the arrow keys."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, Qt

DIRECTIONS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_SIDEWAYS_COST = 4


def nearest(shapes: Mapping[str, QRectF], start: str, key: Qt.Key) -> str | None:
    """The closest shape in the key's direction, favouring those in line."""
    (across, down), origin = DIRECTIONS[key], shapes[start].topLeft()
    costs = {}
    for name, shape in shapes.items():
        step = shape.topLeft() - origin
        if (ahead := step.x() * across + step.y() * down) > 0:
            costs[name] = ahead + _SIDEWAYS_COST * abs(step.x() * down + step.y() * across)
    return min(costs, key=costs.__getitem__, default=None)
