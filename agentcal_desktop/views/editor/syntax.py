"""The Markdown that the editor recognises. Underscores never style, so `__init__.py` stays as it is."""

import re

HEADING = re.compile(r"(#{1,6}) ")
QUOTE = re.compile(r"> ")
RULE = re.compile(r"-{3,}$")
FENCE = re.compile(r"[ \t]*(`{3,}(?=[^`]*$)|~{3,})")
ITEM = re.compile(
    r"(?P<indent>[ \t]*)"
    r"(?P<marker>(?:(?P<bullet>[-*+])|(?P<number>[0-9]{1,9})(?P<dot>[.)])) (?:\[(?P<check>[ xX])\] )?)"
)
INLINE = re.compile(
    r"`(?P<code>[^`]+)`"
    r"|\*\*(?P<bold>[^\s*](?:[^*]*[^\s*])?)\*\*(?!/)"
    r"|(?<![\w*/])\*(?P<italic>[^\s*./](?:[^*]*[^\s*/])?)\*(?![\w*])"
    r"|~~(?P<struck>[^~]+)~~"
)
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def in_qt_units(text: str) -> str:
    """Qt counts an emoji as two positions; offsets into the result are Qt's."""
    return _ASTRAL.sub("??", text)


def next_marker(item: re.Match[str]) -> str:
    """The marker that starts the next list item."""
    lead = item["bullet"] or f"{int(item['number']) + 1}{item['dot']}"
    return f"{item['indent']}{lead} {'[ ] ' if item['check'] else ''}"
