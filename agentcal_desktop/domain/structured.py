"""The JSON object with which a reviewer or a planner ends its message: finding it, and putting it in words."""

import json
import re
from contextlib import suppress
from typing import Any

_MOST_OPENINGS = 2000
_DEEPEST = 4
_PROSE = ("summary", "comment", "message", "text", "description", "reason")  # these need no name before them
_FOR_THE_PROGRAM = ("key", "quote", "numbers", "general", "estimate_min", "depends_on")


def closing_object(message: str) -> tuple[str, dict[str, Any]] | None:
    """Gives the words before the object that ends the message, and that object.

    An object that is merely quoted earlier does not count.
    """
    text, decoder = message.strip().removesuffix("```").rstrip(), json.JSONDecoder()
    if not text.endswith("}"):
        return None
    for opening in list(re.finditer(r'\{\s*"', text))[-_MOST_OPENINGS:]:
        with suppress(ValueError, RecursionError):  # not JSON, or a number too long to read
            value, end = decoder.raw_decode(text, opening.start())
            if end == len(text):
                return re.sub(r"```(json)?$", "", text[: opening.start()].rstrip()).rstrip(), value
    return None


def in_words(answer: dict[str, Any]) -> str:
    """Gives Markdown: a paragraph for each field, and a list for each list."""
    paragraphs = []
    for name, value in _told(answer).items():
        if isinstance(value, list):
            paragraphs += [f"**{_label(name)}**", "\n".join(f"- {_item(one, 0)}" for one in value)]
        else:
            paragraphs.append(value if name in _PROSE and isinstance(value, str) else _field(name, value, 0))
    return "\n\n".join(paragraphs)


def _told(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in fields.items()
        if name not in _FOR_THE_PROGRAM and value not in (None, "", [], {})
    }


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _field(name: str, value: Any, depth: int) -> str:
    return _item(value, depth) if name in _PROSE else f"{_label(name)}: {_item(value, depth)}"


def _item(value: Any, depth: int) -> str:
    if depth > _DEEPEST:
        return "…"
    if isinstance(value, list):
        return ", ".join(_item(one, depth + 1) for one in value)
    if not isinstance(value, dict):
        return " ".join(str(value).split())
    fields = _told(value)
    title, severity = (_item(fields.pop(name, ""), depth + 1) for name in ("title", "severity"))
    place = ":".join(_item(fields.pop(name), depth + 1) for name in ("file", "line") if name in fields)
    lead = [title and f"**{title}**", place and f"`{place}`", severity and f"({severity})"]
    rest = " · ".join(_field(name, part, depth + 1) for name, part in fields.items())
    return " ".join(filter(None, [*lead, rest]))
