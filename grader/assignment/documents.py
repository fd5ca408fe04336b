"""Reading an instructor's TOML file, and saying exactly where it is wrong."""

import json
import math
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.errors import RubricError
from grader.intake.encoding import decode_text
from grader.model.text import one_line

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

if TYPE_CHECKING:
    from jsonschema import ValidationError

MOST_BYTES = 1 << 20

Key = Sequence[str | int]


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise RubricError(f"{path} is larger than the limit of {MOST_BYTES >> 20} MB.")
        return decode_text(path.read_bytes())
    except OSError as error:
        raise RubricError(f"cannot read {path}: {error.strerror}.") from None


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence with the nearest valid spelling, or with all of them."""
    from difflib import get_close_matches

    by_case = {each.lower(): each for each in known}
    near = get_close_matches(word.lower(), by_case, n=1)
    if near:
        return f"Did you mean {by_case[near[0]]!r}?"
    return f"Choose from {', '.join(by_case.values())}." if by_case else "There are none."


@dataclass(frozen=True)
class Document:
    path: Path
    text: str
    data: dict[str, Any]

    @staticmethod
    def read(path: Path) -> "Document":
        text = read_text(path)
        try:
            return Document(path, text, _as_json(tomllib.loads(text)))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise RubricError(f"{path} is not valid TOML: {error}.") from None

    def fault(self, key: Key, problem: str) -> RubricError:
        line = self._line_of(key)
        where = f"{self.path}" + (f", line {line}" if line else "")
        name = ".".join(str(part) for part in key if isinstance(part, str))
        return RubricError(one_line(f"{where}: {name + ': ' if name else ''}{problem}", 600))

    def has(self, key: Key) -> bool:
        value: Any = self.data
        try:
            for part in key:
                value = value[part]
        except (LookupError, TypeError):
            return False
        return True

    def validate(self, schema_name: str) -> None:
        from jsonschema import Draft202012Validator

        schema = json.loads(Path(__file__).with_name(schema_name).read_text(encoding="utf-8"))
        errors = list(Draft202012Validator(schema).iter_errors(self.data))
        if errors:
            # An unknown key is often why a required one is missing, and the deepest error is the most exact.
            error = min(errors, key=lambda error: (-len(error.path), error.validator == "required"))
            raise self._explain(error, schema)

    def _explain(self, error: "ValidationError", schema: dict[str, Any]) -> RubricError:
        key = list(error.path)
        if error.validator in ("additionalProperties", "unevaluatedProperties"):
            known = list(_properties(error.schema, schema))
            assert isinstance(error.instance, dict)
            unknown = next(name for name in error.instance if name not in known)
            return self.fault([*key, unknown], f"unknown key. {suggestion(unknown, known)}")
        if error.validator == "enum":
            assert isinstance(error.validator_value, list)
            hint = suggestion(str(error.instance), error.validator_value)
            return self.fault(key, f"unknown value {error.instance!r}. {hint}")
        if error.validator == "const":
            return self.fault(
                key, f"this grader reads only {error.validator_value!r}. Is the file for a newer one?"
            )
        if error.validator == "type":
            kinds = (
                error.validator_value if isinstance(error.validator_value, list) else [error.validator_value]
            )
            return self.fault(
                key, f"must be {' or '.join(_TYPES[str(kind)] for kind in kinds)}, not {error.instance!r}."
            )
        return self.fault(key, f"{error.message}.")

    def _line_of(self, key: Key) -> int | None:
        """The line of the last part of the key, found by following the parts down the file."""
        position = None
        for part in filter(lambda part: isinstance(part, str), key):
            pattern = re.compile(
                rf"""^[^#\n]*?(?<![\w-])({re.escape(str(part))})["']?[ \t]*[=.\]]""", re.MULTILINE
            )
            start = 0 if position is None else self.text.rfind("\n", 0, position) + 1
            if found := pattern.search(self.text, start):
                position = found.start(1)
        return None if position is None else self.text.count("\n", 0, position) + 1


_TYPES = {
    "object": "a table",
    "array": "a list",
    "string": "text in quotes",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
}


def _properties(part: Any, schema: dict[str, Any]) -> Iterator[str]:
    yield from part.get("properties", ())
    if "$ref" in part:
        yield from _properties(schema["$defs"][part["$ref"].rpartition("/")[2]], schema)


def _as_json(value: Any) -> Any:
    """Dates, and numbers such as ``nan``, as text, since JSON Schema knows neither."""
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value.isoformat() if isinstance(value, (date, time)) else value
