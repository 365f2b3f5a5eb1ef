"""The text of a file of notes."""

import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.domain.sources import LARGEST_NOTES_FILE, NOTES_SUFFIXES
from agentcal_desktop.domain.text import Text

MOST_CHARACTERS = 200_000
_LARGEST_TEXT_FILE = 4 * MOST_CHARACTERS
_LARGEST_UNPACKED = 100 << 20
_TOO_LONG = Text(
    "The notes are longer than the limit of {most_characters:,} characters. Split them.",
    most_characters=MOST_CHARACTERS,
)


def is_notes_file(path: Path) -> bool:
    """Whether a file is a notes document, and not an editor's lock, swap file or backup."""
    return path.suffix.lower() in NOTES_SUFFIXES and not path.name.startswith((".", "~", "#"))


def tidy(text: str) -> str:
    """Normalises notes, so that the same notes give the same text wherever they were saved."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")).strip()
    if len(text) > MOST_CHARACTERS:
        raise Invalid(_TOO_LONG)
    return text


def read_notes(path: Path) -> str:
    """Slow: for a worker thread."""
    _require_notes_suffix(path.name)
    try:
        if not path.is_file():
            raise Invalid("There is no such file.")
        with path.open("rb") as file:
            content = file.read(LARGEST_NOTES_FILE + 1)
    except OSError as error:
        raise Invalid("It cannot be read: {strerror}.", strerror=error.strerror) from None
    return notes_text(path.name, content)


def notes_text(file_name: str, content: bytes) -> str:
    """Slow: for a worker thread."""
    _require_notes_suffix(file_name)
    is_docx = file_name.lower().endswith(".docx")
    if len(content) > (LARGEST_NOTES_FILE if is_docx else _LARGEST_TEXT_FILE):
        raise Invalid(Text("The document is larger than the limit of 20 MB.") if is_docx else _TOO_LONG)
    return tidy(_docx_text(content) if is_docx and content else _plain_text(content))


def _require_notes_suffix(file_name: str) -> None:
    if Path(file_name).suffix.lower() not in NOTES_SUFFIXES:
        raise Invalid("Notes are read from Markdown, text and .docx files.")


def _plain_text(content: bytes) -> str:
    text = content.decode("utf-8-sig", "surrogateescape")
    if re.search("[\0\udc80-\udcff]", text):
        raise Invalid("It is not text in UTF-8. Save it again as UTF-8.")
    return text


def _docx_text(content: bytes) -> str:
    import docx  # slow to import

    try:
        with ZipFile(BytesIO(content)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked <= _LARGEST_UNPACKED:
            return "\n".join(_lines(docx.Document(BytesIO(content)).element.body))
    except Exception:  # zipfile, lxml and python-docx each have errors of their own
        raise Invalid("It is damaged, protected by a password, or not a Word document.") from None
    raise Invalid("The document unpacks to more than the limit of 100 MB.")


def _lines(container: Any) -> Iterator[str]:
    """Yields a document's lines from its XML: python-docx's paragraphs omit content controls and insertions."""
    for part in container:
        match part.tag.rpartition("}")[2]:
            case "p":
                yield "".join(run.text for run in part.xpath(".//w:r[not(ancestor::w:moveFrom)]"))
            case "tr":
                yield " | ".join(" ".join(_lines(cell)).strip() for cell in part.tc_lst)
            case "tbl" | "sdt" | "sdtContent" | "customXml":
                yield from _lines(part)
