"""A changed image, SVG included, as the diff shows it. Any thread may call this."""

from dataclasses import dataclass
from xml.etree import ElementTree

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.models.images import fitted, read_image

_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".ico", ".svg")
_LARGEST_KEPT = QSize(1600, 1000)
_LONGEST_SVG = 1 << 20
_NOT_DRAWN = frozenset({"image", "feimage", "script", "foreignobject"})


@dataclass(frozen=True, slots=True)
class Picture:
    image: QImage
    size: QSize  # the file's own; `image` may be smaller
    byte_count: int


def is_picture(path: str) -> bool:
    return path.lower().endswith(_SUFFIXES)


def decode(path: str, content: bytes) -> Picture | None:
    """None if it is no image, or too large. The content tells the format, but only SVG by name is SVG."""
    return _drawn(content) if path.lower().endswith(".svg") else _read(content)


def _read(content: bytes) -> Picture | None:
    try:
        image = read_image(content)
    except Invalid:
        return None
    kept = image.scaled(fitted(image.size(), _LARGEST_KEPT), mode=Qt.TransformationMode.SmoothTransformation)
    return Picture(kept, image.size(), len(content))


def _drawn(content: bytes) -> Picture | None:
    if len(content) > _LONGEST_SVG or (source := _self_contained(content)) is None:
        return None
    renderer = QSvgRenderer()
    renderer.setAnimationEnabled(False)
    if not renderer.load(QByteArray(source)) or (size := renderer.defaultSize()).isEmpty():
        return None
    image = QImage(
        fitted(fitted(size, _LARGEST_KEPT) * 2, _LARGEST_KEPT), QImage.Format.Format_ARGB32_Premultiplied
    )
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        renderer.render(painter)
    return Picture(image, size, len(content))


def _self_contained(content: bytes) -> bytes | None:
    """The SVG with nothing that could name another file. Parsing drops `xml-stylesheet` instructions."""
    if "<!ENTITY" in (text := content.decode("utf-8-sig", errors="replace")):
        return None
    try:
        root = ElementTree.fromstring(text)
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
            named = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
            element.attrib = {
                name: value for name, value in named.items() if name != "href" or value[:1] == "#"
            }
            if element.tag.lower() in _NOT_DRAWN or "@import" in (element.text or ""):
                element.clear()
                element.tag = "g"
        return bytes(ElementTree.tostring(root))
    except (ElementTree.ParseError, RecursionError, ValueError):
        return None
