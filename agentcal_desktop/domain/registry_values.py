"""One record of a registry, whose values are read by meaning. A value that makes no sense counts as absent."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from typing import Any

_NOTHING = ("", "null", "none", "undefined", "n/a")
_EPOCH = re.compile(r"(?:/Date\()?([0-9]{1,19}(?:\.[0-9]+)?)(?:\)/)?")  # PowerShell writes /Date(…)/
_NUMBER = re.compile(r"#?([0-9]{1,9})(?:\.0+)?")
_UNPRINTABLE = re.compile(r"\x1b\[[0-9;]*m|\x00|\r(?=\n)")
_ENOUGH_FOR_SECONDS = 1e11


@lru_cache(maxsize=4096)
def word(text: str) -> str:
    return re.sub(r"[\s_.-]", "", unicodedata.normalize("NFKC", text)).casefold()


class Fields:
    def __init__(self, values: object) -> None:
        self.values: dict[str, Any] = (
            {word(key): value for key, value in values.items()} if isinstance(values, dict) else {}
        )

    def inside(self, key: str) -> "Fields":
        return Fields(self.values.get(key))

    def texts(self, keys: Iterable[str]) -> list[str]:
        found = (as_text(self.values[key]) for key in keys if key in self.values)
        return [text for text in found if text]

    def text(self, keys: Iterable[str]) -> str | None:
        return next(iter(self.texts(keys)), None)

    def name(self, keys: Iterable[str]) -> str | None:
        """Reads a branch, a path or the like. Shell scripts write "null" for a missing value."""
        return next((text[:1000] for text in self.texts(keys) if text.casefold() not in _NOTHING), None)

    def state(self, keys: Iterable[str]) -> str:
        """Reads a value as a normalised word. A boolean becomes "true" or "false"."""
        values = (self.values.get(key) for key in keys)
        return next((word(str(value)) for value in values if isinstance(value, str | bool)), "")

    def number(self, keys: Iterable[str]) -> int | None:
        return next((int(found[1]) for found in map(_NUMBER.fullmatch, self.texts(keys)) if found), None)

    def moment(self, keys: Iterable[str], zone: tzinfo) -> datetime | None:
        return next(filter(None, (_moment(text, zone) for text in self.texts(keys))), None)


def as_text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    # Neither SQLite nor an argument list takes a NUL or half of a surrogate pair.
    return _UNPRINTABLE.sub("", str(value)).encode(errors="replace").decode().strip()


def _moment(text: str, zone: tzinfo) -> datetime | None:
    with suppress(ValueError, OverflowError, OSError):
        if epoch := _EPOCH.fullmatch(text):
            seconds = float(epoch[1])
            while seconds > _ENOUGH_FOR_SECONDS:
                seconds /= 1000
            moment = datetime.fromtimestamp(seconds, UTC)
        elif ":" in text:
            moment = datetime.fromisoformat(text.upper().replace("/", "-").replace(" UTC", "Z"))
        else:
            return None  # a bare date
        if 1971 <= moment.year <= 2999:
            return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    return None
