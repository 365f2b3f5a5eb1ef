"""What the demo agent answers as a reviewer, a judge or a pipeline's stage."""

import re
from math import inf
from typing import Any

from agentcal_desktop.runner.demo.scripts import Script

_NO_OBJECTION = "The demo agent has no objection."
_UNKNOWN = "The demo agent can judge only the work that it had ready, so this comes last."


def answer(schema: dict[str, Any], prompt: str, scripts: list[Script]) -> Any:
    if "ranking" not in schema["properties"]:
        return _plainest(schema, schema.get("$defs", {}))
    entries = re.findall(r"^## Attempt (\d+)\n\n(?!It did not complete)(.*?)(?=^## |\Z)", prompt, re.M | re.S)
    placings = []
    for number, entry in entries:
        known = next((one for one in scripts if one.turns[0].summary in entry), None)
        placings.append((known.rank, int(number), known.reason) if known else (inf, int(number), _UNKNOWN))
    return {"ranking": [{"attempt": number, "reason": reason} for _, number, reason in sorted(placings)]}


def _plainest(schema: dict[str, Any], definitions: dict[str, Any], name: str = "") -> Any:
    """Gives a value that fits the schema: the first of each choice, and the fewest items allowed."""
    if "$ref" in schema:
        return _plainest(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if choices := schema.get("enum"):
        return choices[0]
    if schema.get("type") == "object":
        return {key: _plainest(part, definitions, key) for key, part in schema["properties"].items()}
    if schema.get("type") == "array":
        return [_plainest(schema["items"], definitions, name) for _ in range(schema.get("minItems", 0))]
    text = _NO_OBJECTION if name in ("summary", "comment") else f"Demo {name}"
    return {"string": text, "integer": 10, "boolean": False}.get(schema.get("type", ""))
