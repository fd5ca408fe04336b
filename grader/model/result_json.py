"""A result as JSON, and back."""

import json
from typing import Any

from grader.model.codec import decode, encode
from grader.model.result import Result

SCHEMA_VERSION = 1


def to_data(result: Result) -> dict[str, Any]:
    data = encode(result)
    del data["still_failing"], data["was_cut_short"]
    data["note_kinds"] = [note["kind"] for note in data["notes"]]
    data["notes"] = [note["text"] for note in data["notes"]]
    for edit in (edit for repair in data["repairs"] for edit in repair["edits"] if edit["after"] is None):
        del edit["after"]
    head = {key: data.pop(key) for key in ("assignment", "student", "status", "score", "max_score")}
    return {
        "schema_version": SCHEMA_VERSION,
        **head,
        "automatic_score": encode(result.automatic_score),
        **data,
    }


def from_data(data: dict[str, Any]) -> Result:
    if "note_kinds" in data:
        notes = zip(data["note_kinds"], data["notes"], strict=True)
        data = {**data, "notes": [{"kind": kind, "text": text} for kind, text in notes]}
    return decode(Result, data)


def to_json(result: Result) -> str:
    """Pure ASCII, so that it survives any locale and any terminal."""
    return json.dumps(to_data(result), indent=2) + "\n"
