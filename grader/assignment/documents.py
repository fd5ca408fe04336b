"""Reading an instructor's TOML file, and saying exactly where it is wrong."""

import math
import re
import sys
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, time
from pathlib import Path
from typing import Any

from grader.cache import remembered
from grader.errors import RubricError
from grader.intake.encoding import decode_text
from grader.model.text import one_line

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

MOST_BYTES = 1 << 20
# In the search for a key's line, a value that runs over more lines than this is given up on.
_MOST_LINES = 100

Key = Sequence[str | int]
Data = dict[str, Any]

# What an editor or a word processor puts in, and TOML does not take.
_LOOKALIKES = {
    "[\u201c\u201d\u2018\u2019\u201e]": "Type straight quotes in place of curly ones.",
    "[\xa0\u2009\u200b\u202f\u3000\ufeff]": "The line has a no-break or invisible space. Type it again.",
    r"=\s*(True|False|yes|no)\b": "Write true or false, in small letters.",
    r"=\s*\d+,\d": "Write a decimal with a point.",
    r'=\s*"[^"]*\\[^"nt\\]': "Write a path with / or put it in 'single quotes'.",
    r"^[\w\s]+=\s*[A-Za-z]": 'Text goes in "quotes".',
}


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise RubricError(f"{path} is larger than the limit of {MOST_BYTES >> 20} MB.")
        return decode_text(path.read_bytes())
    except OSError as error:
        raise RubricError(f"cannot read {path}: {error.strerror}.") from None


@dataclass(frozen=True)
class Document:
    path: Path
    text: str
    data: Data
    tidy: Callable[[Data], Data] = dict
    """What was done to the data after it was parsed."""

    @staticmethod
    def read(path: Path, tidy: Callable[[Data], Data] = dict) -> "Document":
        text = read_text(path)
        try:
            return Document(path, text, tidy(_as_json(tomllib.loads(text))), tidy)
        except (ValueError, RecursionError) as error:
            raise _not_toml(path, text, error) from None

    def fault(self, key: Key, problem: str) -> RubricError:
        name = ".".join(str(part) for part in key if isinstance(part, str))
        return RubricError(one_line(f"{self.where(key)}: {name + ': ' if name else ''}{problem}", 600))

    def where(self, key: Key) -> str:
        """The file, and the line that sets as much of the key as is there."""
        while not self.has(key):
            key = key[:-1]
        return f"{self.path}, line {self._line_of(key)}" if key else str(self.path)

    def has(self, key: Key) -> bool:
        return _has(self.data, key)

    def validate(self, schema: Path) -> None:
        schema_text = read_text(schema)

        def find_fault() -> tuple[Key, str] | None:
            # Importing the validator takes longer than grading does.
            from grader.assignment.validation import first_fault

            return first_fault(self.data, schema_text)

        if fault := remembered([schema_text, self.text], find_fault):
            raise self.fault(*fault)

    def _line_of(self, key: Key) -> int:
        """The parser keeps no positions, so this finds the shortest start of the file that has the key."""
        lines = self.text.split("\n")

        def is_set_by(count: int) -> bool:
            for end in range(count, count + _MOST_LINES):
                with suppress(tomllib.TOMLDecodeError):
                    return _has(self.tidy(tomllib.loads("\n".join(lines[:end]))), key)
            return False

        return bisect_left(range(len(lines)), True, key=is_set_by)


def _has(value: Any, key: Key) -> bool:
    try:
        for part in key:
            value = value[part]
    except (LookupError, TypeError):
        return False
    return True


def _not_toml(path: Path, text: str, error: Exception) -> RubricError:
    lines = text.rstrip().split("\n")
    problem, _, place = str(error).partition(" (at ")
    found = re.match(r"line (\d+)", place)
    number = min(int(found[1]), len(lines)) if found else len(lines)
    line = lines[number - 1]
    hint = next((hint for sign, hint in _LOOKALIKES.items() if re.search(sign, line[:500])), "")
    if "twice" in problem or "overwrite" in problem:
        problem, hint = "this is set twice", ""
    where = f"{path}, line {number}" if place else path
    message = f"{where}: not valid TOML ({problem}): {line.strip()[:80]}" + (f"  {hint}" if hint else "")
    return RubricError(one_line(message, 600))


def _as_json(value: Any) -> Any:
    """Dates, and numbers such as ``nan``, as text, since JSON Schema knows neither."""
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value.isoformat() if isinstance(value, (date, time)) else value
