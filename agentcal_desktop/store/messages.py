"""Stores messages with their templates, in text columns and anywhere inside JSON columns."""

import json
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Annotated, Any

from pydantic import WrapValidator
from pydantic_core import to_jsonable_python
from sqlalchemy import Dialect, String

from agentcal_desktop.domain.text import Text, packed, unpacked

_PACKED_IN_JSON = json.dumps("\0").strip('"')

# For a model's field: pydantic would make a plain `str` of a `Text`.
MessageField = Annotated[
    str, WrapValidator(lambda value, check: value if isinstance(value, Text) else check(value))
]


class MessageColumn(String):
    """Gives back a `Text` or a plain string, whichever was stored. Do not compare it in SQL."""

    def bind_processor(self, dialect: Dialect) -> Callable[[str | None], str | None]:
        return lambda value: value and packed(value)

    def result_processor(self, dialect: Dialect, coltype: object) -> Callable[[str | None], str | None]:
        return lambda value: value and unpacked(value)


def jsonable(value: object) -> Any:
    """Like `to_jsonable_python`, but a message keeps its template, also as a field of a record."""
    if isinstance(value, Text):
        return value
    plain = to_jsonable_python(value)
    if is_dataclass(value):
        plain |= {
            one.name: text for one in fields(value) if isinstance(text := getattr(value, one.name), Text)
        }
    return plain


def dump_json(value: object) -> str:
    return json.dumps(_with_strings(value, packed))


def load_json(document: str) -> Any:
    value = json.loads(document)
    return _with_strings(value, unpacked) if _PACKED_IN_JSON in document else value


def _with_strings(value: object, change: Callable[[str], str]) -> object:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {key: _with_strings(one, change) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [_with_strings(one, change) for one in value]
    return value
