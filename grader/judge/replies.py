"""Reading what the child sends. It runs the student's code, so nothing in a message is taken on trust."""

import json
from dataclasses import dataclass
from typing import Any

from grader.compare.shapes import Shape, is_count, is_flag, is_text, list_of, map_of, record, row
from grader.model.messages import CrashKind, Tag
from grader.model.text import one_line

_TAGS = {tag.value: tag for tag in Tag}
_CRASH_KINDS = {kind.value: kind for kind in CrashKind}


class Garbled(Exception):
    """A message that the child's own code would never send."""


class Internal(Garbled):
    """The child's own code failed: through a fault of ours, or because the student's code broke it."""


is_places = list_of(row(is_text, is_count))
is_crash = record(
    {
        "type": is_text,
        "text": is_text,
        "kind": is_text,
        "name": is_text,
        "frames": list_of(row(is_text, is_count, is_text, is_count)),
    }
)
is_definition = record(
    {"state": is_text, "at": is_places}, crash=is_crash, near=list_of(is_text), setbacks=is_places
)
is_notes = record(
    {},
    returned=is_places,
    calls=map_of(is_count),
    steps=is_count,
    ran=is_places,
    refused=is_flag,
    advice=is_text,
    label=is_text,
)
is_suggestions = list_of(row(is_text, list_of(row(is_count, is_text)), is_text, is_flag))
is_summary = record({"names": map_of(is_text)})


def _refuse(constant: str) -> None:
    raise ValueError(constant)


_decode = json.JSONDecoder(parse_constant=_refuse).decode


def read(line: bytes) -> tuple[Tag, list[Any]]:
    """A message's tag, and the rest of it."""
    try:
        message = _decode(line.decode("ascii"))
    except (ValueError, RecursionError):
        raise Garbled from None
    if type(message) is not list or not message or type(message[0]) is not str or message[0] not in _TAGS:
        raise Garbled
    if message[0] == Tag.INTERNAL:
        raise Internal
    return _TAGS[message[0]], message[1:]


def expect(shape: Shape, value: Any) -> Any:
    if not shape(value):
        raise Garbled
    return value


@dataclass(frozen=True)
class Frame:
    path: str
    line: int
    function: str
    count: int = 1


@dataclass(frozen=True)
class Crash:
    type: str
    text: str
    kind: CrashKind
    frames: tuple[Frame, ...]
    """The student's own, innermost last."""
    name: str = ""
    """Set when the crash happened earlier, in defining or importing this name."""

    @staticmethod
    def read(data: Any) -> "Crash":
        expect(is_crash, data)
        frames = tuple(
            Frame(path, line, one_line(name, 60), count) for path, line, name, count in data["frames"][-12:]
        )
        return Crash(
            one_line(data["type"], 60),
            one_line(data["text"]),
            _CRASH_KINDS.get(data["kind"], CrashKind.RAISED),
            frames,
            one_line(data["name"], 60),
        )
