"""The scene's items: one for each column of hours or square of the month.

A cell paints its own tiles. An item for each task would cost more to build than a crowded week may take.
"""

from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from agentcal_desktop.models.calendar_blocks import Block, Footing

if TYPE_CHECKING:
    from agentcal_desktop.views.calendar.captions import Caption
    from agentcal_desktop.views.calendar.painting import TilePainter
    from agentcal_desktop.views.calendar.typesetting import Line


@dataclass(slots=True, eq=False)
class Tile:
    """The part of a block that lies in one cell."""

    block: Block
    rect: QRectF
    has_end: bool = False  # its lower edge is the block's end, so dragging that changes the estimate
    now_y: float | None = None  # how far a running block is filled; None fills it whole
    caption: "Caption | None" = None  # this and the lines are worked out when it is first painted
    lines: "list[Line] | None" = None


@dataclass(slots=True, eq=False)
class Overflow:
    """The "+N" that stands for blocks with no room."""

    blocks: list[Block]
    rect: QRectF
    label: str


@dataclass(frozen=True, slots=True)
class Spot:
    """A place on the calendar. The agent is known only where agents have columns."""

    day: date
    minute: float
    agent_id: str | None


def rank(block: Block) -> int:
    """Where room is short, what needs the user is shown first, then what runs."""
    if block.task and block.task.needs_you:
        return 0
    if block.footing is Footing.RUNNING:
        return 1
    return 3 if block.footing is Footing.STUCK else 2


class Cell(QGraphicsItem):
    def __init__(
        self, painter: "TilePainter", row: int, day: date, agent_id: str | None, area: QRectF
    ) -> None:
        super().__init__()
        self.row = row
        self.day = day
        self.agent_id = agent_id
        self.area = area
        self.tiles: list[Tile] = []
        self.overflows: list[Overflow] = []
        self._painter = painter
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemUsesExtendedStyleOption)

    def pieces(self) -> list[Tile | Overflow]:
        return [*self.tiles, *self.overflows]

    def boundingRect(self) -> QRectF:
        return self.area

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        exposed = option.exposedRect.adjusted(-2, -2, 2, 2)
        for tile in self.tiles:
            if tile.rect.intersects(exposed):
                self._painter.paint_tile(painter, tile)
        for overflow in self.overflows:
            if overflow.rect.intersects(exposed):
                self._painter.paint_overflow(painter, overflow)
