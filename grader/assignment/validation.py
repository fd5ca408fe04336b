"""Checking a document against its schema, and wording the fault for an instructor."""

import json
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from grader.assignment.spelling import nearest, suggestion

Key = list[str | int]

_TYPES = {
    "object": "a table",
    "array": "a list in [brackets]",
    "string": "text in quotes",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
}
_BOUNDS = {"minimum": "at least", "exclusiveMinimum": "more than", "maximum": "at most"}


def first_fault(data: dict[str, Any], schema_text: str) -> tuple[Key, str] | None:
    schema = json.loads(schema_text)
    errors = list(Draft202012Validator(schema).iter_errors(data))
    if not errors:
        return None
    # An unknown key is often why a required one is missing, and the deepest error is the most exact.
    error = min(errors, key=lambda error: (-len(error.path), error.validator == "required"))
    if error.validator == "additionalProperties":
        assert isinstance(error.instance, dict) and isinstance(error.schema, dict)
        known = list(error.schema["properties"])
        unknown = next(name for name in error.instance if name not in known)
        return [*error.path, unknown], f"unknown key. {_way_out(unknown, known, schema)}"
    return list(error.path), _problem(error)


def _problem(error: ValidationError) -> str:
    rule, given = str(error.validator), _shown(error.instance)
    bound: Any = error.validator_value
    about = error.schema.get("description", "") if isinstance(error.schema, dict) else ""
    if rule == "enum":
        return f"unknown value {given}. {suggestion(str(error.instance), bound)}"
    if rule == "maximum" and list(error.path) == ["format"]:
        return f"this grader reads formats up to {bound}. Is the file for a newer one?"
    if rule == "required":
        assert isinstance(error.instance, dict)
        return f"needs {' and '.join(name for name in bound if name not in error.instance)}."
    if rule in _BOUNDS:
        return f"must be {_BOUNDS[rule]} {bound}, not {given}."
    if about:
        return f"must be {about}, not {given}."
    if rule == "type":
        kinds = bound if isinstance(bound, list) else [bound]
        return f"must be {' or '.join(_TYPES[kind] for kind in kinds)}, not {given}."
    return "must not be empty." if not error.instance else f"{error.message}."


def _shown(value: Any) -> str:
    """As it is written in TOML."""
    return "a table" if isinstance(value, dict) else json.dumps(value, ensure_ascii=False)[:80]


def _way_out(unknown: str, known: list[str], schema: dict[str, Any]) -> str:
    """In TOML a key belongs to the last [table] above it, so a right key is often in the wrong place."""
    top = schema.get("properties", {})
    homes = [name for name, part in top.items() if unknown in part.get("properties", ())]
    if unknown in top and not nearest(unknown, known):
        return "It belongs at the top of the file, above every [table]."
    if homes and not nearest(unknown, known):
        return f"It belongs under [{homes[0]}]."
    return suggestion(unknown, known)
