"""Decodes an image that an agent wrote. Any thread may call this."""

from PySide6.QtCore import QBuffer, QByteArray, QCoreApplication, QSize, Qt
from PySide6.QtGui import QImage, QImageReader

from agentcal_desktop.domain.errors import Invalid

_FORMATS = (b"png", b"jpeg", b"gif", b"webp", b"bmp", b"ico")
_MOST_PIXELS = 40_000_000
_LONGEST_SIDE = 32_000


def fitted(size: QSize, room: QSize) -> QSize:
    """Shrinks the size to the room, if it must."""
    return size.scaled(size.boundedTo(room), Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))


def read_image(content: bytes) -> QImage:
    """Refuses what is no picture, or would unpack to a huge one. The content tells the format."""
    source = QBuffer()
    source.setData(QByteArray(content))
    for name in _FORMATS:  # left to guess, Qt would try every plugin, and its SVG plugin loads files
        source.close()
        source.open(QBuffer.OpenModeFlag.ReadOnly)
        reader = QImageReader(source, name)
        reader.setAutoDetectImageFormat(False)
        reader.setAutoTransform(True)
        if not reader.canRead() or (size := reader.size()).isEmpty():
            continue
        if size.width() * size.height() > _MOST_PIXELS or max(size.width(), size.height()) > _LONGEST_SIDE:
            raise Invalid(QCoreApplication.translate("Evidence", "This picture is too large to show."))
        if not (image := reader.read()).isNull():
            return image
    raise Invalid(QCoreApplication.translate("Evidence", "This file is not a picture that can be shown."))
