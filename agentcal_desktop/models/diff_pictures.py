"""A changed image, SVG included, as the diff shows it. Any thread may call this."""

import re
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
# Qt follows references without a limit, and cannot be stopped. A cost of 1 is about that of a rectangle.
_MOST_COST = 100_000
_DEEPEST = 64
_COSTS = {"filter": 1000, "mask": 1000, "pattern": 1000, "marker": 1}
_FILTER_STEP = 2000
_REFERENCE = re.compile(r"""#([^\s"')]+)""")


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
        return bytes(ElementTree.tostring(root)) if _is_quick_to_draw(root) else None
    except (ElementTree.ParseError, RecursionError, ValueError):
        return None


def _is_quick_to_draw(root: ElementTree.Element) -> bool:
    """Estimates the work with every reference followed. A few lines can refer to a billion shapes."""
    ids = [(element.attrib["id"], element) for element in root.iter() if "id" in element.attrib]
    named = dict(reversed(ids))
    for name, element in ids:  # Qt must find no target that this misses
        if named[name] is not element or not _REFERENCE.fullmatch(f"#{name}"):
            del element.attrib["id"]

    def targets(text: str) -> list[ElementTree.Element]:
        return [named[name] for name in _REFERENCE.findall(text) if name in named]

    sheets = " ".join("".join(style.itertext()) for style in root.iter("style"))
    if any(one.tag in _COSTS for one in targets(sheets)):  # a style sheet may apply it to any element
        return False
    spent = 0

    def fits(element: ElementTree.Element, times: int, depth: int) -> bool:
        nonlocal spent
        own = _FILTER_STEP if element.tag.startswith("fe") else _COSTS.get(element.tag, 1)
        spent += times * (own + _points(element) // 10)
        if spent > _MOST_COST or depth > _DEEPEST:
            return False
        used = targets(" ".join(element.attrib.values()))
        return all(fits(child, times, depth + 1) for child in element) and all(
            fits(one, times * _uses(element, one), depth + 1) for one in used
        )

    return fits(root, 1, 0)


def _uses(element: ElementTree.Element, target: ElementTree.Element) -> int:
    """How often the element may draw its target. Children inherit a pattern, and each point may have a marker."""
    if target.tag not in ("marker", "pattern"):
        return 1
    return sum(1 + (_points(one) if target.tag == "marker" else 0) for one in element.iter())


def _points(element: ElementTree.Element) -> int:
    return len(element.get("d") or element.get("points") or "") // 4
