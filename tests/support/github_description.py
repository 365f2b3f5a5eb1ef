"""GitHub's published API description, as `scripts/extract-github-api` trims it: checks requests, makes replies."""

import json
from pathlib import Path

from jsonschema import Draft4Validator


def _as_json_schema(node):
    return {"anyOf": [node, {"type": "null"}]} if node.get("nullable") is True else node


DESCRIPTION = json.loads(
    (Path(__file__).parent / "github_api" / "description.json").read_text(), object_hook=_as_json_schema
)
_JSON = "application/json"


def check_request(operation, query, body):
    parameters = {one["name"]: one for one in map(_resolved, operation.get("parameters", ()))}
    for name, text in query.items():
        assert parameters[name]["in"] == "query"
        schema = parameters[name]["schema"]
        _validate(int(text) if schema.get("type") == "integer" else text, schema)
    if body is not None:
        schema = operation["requestBody"]["content"][_JSON]["schema"]
        _validate(body, schema)
        assert body.keys() <= schema.get("anyOf", [schema])[0]["properties"].keys()


def reply(operation, status, values):
    """A valid body: the values, and something for every other field that is required."""
    described = _resolved(operation["responses"][str(status)])
    return _valid(described["content"][_JSON]["schema"], values)


def error(message):
    """For the answers that any call can get, which the description does not repeat for each."""
    return _valid({"$ref": "#/components/schemas/basic-error"}, {"message": message})


def _valid(schema, values):
    body = _filled(schema, values)
    _validate(body, schema)
    return body


def _validate(value, schema):
    Draft4Validator(schema | {"components": DESCRIPTION["components"]}).validate(value)


def _resolved(node):
    while "$ref" in node:
        _, _, section, name = node["$ref"].split("/")
        node = DESCRIPTION["components"][section][name]
    return node


def _filled(schema, values=...):
    schema = _resolved(schema)
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return None if values is ... and {"type": "null"} in choices else _filled(choices[0], values)
    if isinstance(values, list):
        return [_filled(schema["items"], item) for item in values]
    if isinstance(values, dict) or (values is ... and schema.get("type") == "object"):
        given = {} if values is ... else values
        names = {*schema.get("required", ()), *given}
        return {name: _filled(schema["properties"][name], given.get(name, ...)) for name in names}
    if values is not ...:
        return values
    blanks = {"string": "", "integer": 1, "number": 1, "boolean": False, "array": []}
    return schema["enum"][0] if "enum" in schema else blanks[schema["type"]]
