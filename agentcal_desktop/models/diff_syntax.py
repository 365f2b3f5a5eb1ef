"""Syntax colours for a diff's lines, as names of the theme's tokens."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from agentcal_desktop.domain.diffs import DiffLine

if TYPE_CHECKING:
    from pygments.lexer import Lexer

Span = tuple[int, int, str]  # start and length in Qt's units, and a colour

LONGEST_LINE = 2000
_LONGEST_COLORED = 500  # some lexers take seconds over a minified line
_COLORS = (
    ("Comment.Preproc", "needs_you"),
    ("Comment", "muted"),
    ("Keyword.Type", "queued"),
    ("Keyword", "needs_you"),
    ("Operator.Word", "needs_you"),
    ("Literal.String", "running"),
    ("Literal.Number", "queued"),
    ("Name.Function", "pr_open"),
    ("Name.Class", "pr_open"),
    ("Name.Tag", "pr_open"),
    ("Name.Builtin", "pr_open"),
    ("Name.Decorator", "queued"),
    ("Name.Attribute", "queued"),
    ("Name.Constant", "queued"),
    ("Generic.Heading", "pr_open"),
    ("Generic.Subheading", "pr_open"),
)
# Controls, and the marks that reorder text, could hide from a reader what the code does.
_UNSEEN = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2066-\u2069\ufeff]")


def shown_text(line: DiffLine) -> str:
    text = _UNSEEN.sub(lambda found: f"‹U+{ord(found[0]):04X}›", line.text[:LONGEST_LINE])
    return text.expandtabs(4)


def qt_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def lexer_for(path: str) -> "Lexer | None":
    """Slow the first time for each language."""
    from pygments.lexers import find_lexer_class_for_filename  # heavy, and needed only for a diff

    found = find_lexer_class_for_filename(PurePosixPath(path).name)
    return found(startinline=True) if found else None


@cache
def _color(token: tuple[str, ...]) -> str | None:
    name = ".".join(token)
    return next((color for prefix, color in _COLORS if name.startswith(prefix)), None)


def colored(lexer: "Lexer", lines: Sequence[DiffLine]) -> Iterator[list[Span]]:
    """Line by line. Each side is read apart, so that a removed quote does not end an added string."""
    old = _spans(lexer, [line for line in lines if line.kind != "added"])
    new = _spans(lexer, [line for line in lines if line.kind != "removed"])
    for line in lines:
        before = next(old, []) if line.kind != "added" else []
        yield next(new, []) if line.kind != "removed" else before


def _spans(lexer: "Lexer", lines: list[DiffLine]) -> Iterator[list[Span]]:
    source = "".join(
        f"{shown_text(line)}\n" if len(line.text) <= _LONGEST_COLORED else "\n" for line in lines
    )
    spans: list[Span] = []
    column = 0
    for _, token, text in lexer.get_tokens_unprocessed(source):
        for index, part in enumerate(text.split("\n")):
            if index:
                yield spans
                spans, column = [], 0
            length = qt_length(part)
            if color := _color(token):
                spans.append((column, length, color))
            column += length


def _shared(text: str, other: str) -> int:
    differing = (index for index, pair in enumerate(zip(text, other, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(text), len(other)))


def edited_part(text: str, other: str) -> tuple[int, int] | None:
    """The start and length of what differs between two versions of a line, if they have much in common."""
    start = _shared(text, other)
    end = _shared(text[start:][::-1], other[start:][::-1])
    if 3 * (len(text[:start].lstrip()) + end) < max(len(text.strip()), len(other.strip())):
        return None
    return qt_length(text[:start]), qt_length(text[start : len(text) - end])
