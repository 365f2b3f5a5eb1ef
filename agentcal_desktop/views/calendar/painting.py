"""How tiles look."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from agentcal_desktop.models.calendar_blocks import Footing
from agentcal_desktop.views.calendar.captions import Captions
from agentcal_desktop.views.calendar.cell import Overflow, Tile
from agentcal_desktop.views.calendar.typesetting import LINE_HEIGHT, Typesetter
from agentcal_desktop.views.theme import Theme

ICON_SIZE = 11
NARROW = 64  # below this width a tile gives up its padding to its title
DASHES = {Footing.FORECAST: [3.0, 2.0], Footing.STUCK: [1.0, 2.0]}


class TilePainter:
    def __init__(self, theme: Theme, captions: Captions) -> None:
        self.selected_id: str | None = None  # the task that is open
        self.lifted_id: str | None = None  # the task that is being dragged
        self.hovered: Tile | Overflow | None = None
        self.focused: Tile | Overflow | None = None
        self._theme = theme
        self._captions = captions
        self._count_font = theme.font(11, QFont.Weight.Medium)
        self._typesetter = Typesetter(theme.font(12, QFont.Weight.Medium), theme.font(11))
        self._narrow_typesetter = Typesetter(theme.font(11, QFont.Weight.Medium), theme.font(10))

    def paint_tile(self, painter: QPainter, tile: Tile, *, dragged: bool = False) -> None:
        block, rect = tile.block, tile.rect
        tile.caption = tile.caption or self._captions.of(block)
        tone = self._theme.tone(tile.caption.tone)
        radius = min(6, rect.height() / 4)
        painter.setOpacity(0.35 if block.id == self.lifted_id and not dragged else 1)
        painter.setPen(Qt.PenStyle.NoPen)
        page = self._theme.color("page")
        fill = _mix(tone.fill, tone.text, 0.08) if tile is self.hovered else tone.fill
        if block.footing in DASHES:
            pen = QPen(tone.text, 1)
            pen.setDashPattern(DASHES[block.footing])
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
            painter.setPen(pen)
            painter.setBrush(_mix(page, tone.fill, 0.5) if tile is self.hovered else page)
            painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)
        else:
            painter.setBrush(fill if tile.now_y is None else _mix(page, fill, 0.45))
            painter.drawRoundedRect(rect, radius, radius)
        if tile.now_y is not None and tile.now_y > rect.top():
            painter.save()
            elapsed = QRectF(rect.left(), rect.top(), rect.width(), tile.now_y - rect.top())
            painter.setClipRect(elapsed, Qt.ClipOperation.IntersectClip)
            painter.setBrush(fill)
            painter.drawRoundedRect(rect, radius, radius)
            painter.restore()
        if tile is self.focused:
            _outline(painter, rect, radius, self._theme.color("accent"))
        elif dragged or block.id == self.selected_id:
            _outline(painter, rect, radius, tone.text)
        self._paint_words(painter, tile, tone.text)
        painter.setOpacity(1)

    def paint_overflow(self, painter: QPainter, overflow: Overflow) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self._theme.color("hover" if overflow is self.hovered else "panel"))
        painter.drawRoundedRect(overflow.rect, 4, 4)
        if overflow is self.focused:
            _outline(painter, overflow.rect, 4, self._theme.color("accent"))
        elif any(block.id == self.selected_id for block in overflow.blocks):
            _outline(painter, overflow.rect, 4, self._theme.color("muted"))
        painter.setPen(self._theme.color("muted"))
        painter.setFont(self._count_font)
        painter.drawText(overflow.rect, Qt.AlignmentFlag.AlignCenter, overflow.label)

    def _paint_words(self, painter: QPainter, tile: Tile, color: QColor) -> None:
        assert tile.caption is not None
        rect = tile.rect
        narrow = rect.width() < NARROW
        side = 3 if narrow else 6
        top = min(4, (rect.height() - LINE_HEIGHT) / 2)
        if 2 * LINE_HEIGHT <= rect.height() < 2 * LINE_HEIGHT + 8:
            top = (rect.height() - 2 * LINE_HEIGHT) / 2
        corner = rect.topLeft() + QPointF(side, top)
        if tile.lines is None:
            tile.lines = (self._narrow_typesetter if narrow else self._typesetter).set(
                tile.block.title,
                tile.caption.note,
                rect.width() - side - 3,
                rect.height() - 2 * top,
                indent=ICON_SIZE + (2 if narrow else 5),
            )
        icon = self._theme.pixmap(tile.caption.icon, color, ICON_SIZE, painter.device().devicePixelRatioF())
        painter.drawPixmap((corner + QPointF(0, (LINE_HEIGHT - ICON_SIZE) / 2)).toPoint(), icon)
        painter.setPen(color)
        for line in tile.lines:
            painter.setFont(line.font)
            painter.drawText(corner + line.origin, line.text)


def _outline(painter: QPainter, rect: QRectF, radius: float, color: QColor) -> None:
    painter.setPen(QPen(color, 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)


def _mix(base: QColor, other: QColor, share: float) -> QColor:
    return QColor.fromRgbF(
        base.redF() + (other.redF() - base.redF()) * share,
        base.greenF() + (other.greenF() - base.greenF()) * share,
        base.blueF() + (other.blueF() - base.blueF()) * share,
    )
