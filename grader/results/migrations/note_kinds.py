"""Formats 1 and 2 kept only the text of a note. Their releases' wording is fixed, so it tells the kind."""

import re
from typing import Any

from grader.model.note import NoteKind

_WORDING = {
    NoteKind.NOTHING_HANDED_IN: r"Nothing was handed in\.$",
    NoteKind.OTHER_ASSIGNMENT: "This may be the work of another assignment",
    NoteKind.GRADER_ERROR: "The grader itself failed",
    NoteKind.GRADING_STOPPED: "Grading stopped at the limit",
    NoteKind.SEARCH_STOPPED: "The search for slips stopped",
    NoteKind.NOT_MARKED_YET: "Not marked yet: ",
    NoteKind.LOST_POINTS: r".* A person should look\.$",
    NoteKind.OWN_NAME: r".* That costs nothing\.$",
    NoteKind.SKIPPED_LINE: r".* was skipped(: it |\.$)",
    NoteKind.FILES: "Graded |Took |Not run, |Left out |Changes to a given file|Course staff chose",
    NoteKind.NOT_GRADABLE: "There is no Python code|The submission is empty|No file was handed in",
}


def with_note_kinds(data: dict[str, Any]) -> dict[str, Any]:
    """An ``object_hook`` for JSON. It finds each result, and each row of the class."""
    if "status" in data and isinstance(data.get("notes"), list):
        data["notes"] = [{"kind": _kind_of(text), "text": text} for text in data["notes"]]
    return data


def _kind_of(text: str) -> NoteKind:
    return next((kind for kind, form in _WORDING.items() if re.match(form, text)), NoteKind.OTHER)
