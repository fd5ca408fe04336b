"""The child that answers each ``Suggest`` about one submission. It reads the code, and runs none of it."""

import gc
import json
from collections.abc import Iterable
from typing import BinaryIO

from grader.model.messages import Suggest, Suggestion, Tag
from grader.repair.edits.logic import logic_edits
from grader.repair.edits.parsed import ParsedFile
from grader.repair.edits.program import CandidateEdit, Program
from grader.repair.edits.slips import likely_slips

MOST_CHARACTERS = 6000
"""Of one edit, with the lines that it replaces."""
_MOST_IN_ALL = 400_000


def serve(requests: BinaryIO, answers: BinaryIO) -> None:
    for line in requests:
        answers.write(json.dumps([Tag.VALUE, suggest(json.loads(line))]).encode() + b"\n")
        answers.flush()
        gc.collect()  # or the syntax trees of a large file could add up to the cap on memory


def suggest(request: Suggest) -> list[Suggestion]:
    files = {
        each["path"]: ParsedFile(each["path"], each["text"], each["cells"]) for each in request["sources"]
    }
    program = Program(
        list(files.values()),
        [ParsedFile(path, text) for path, text in request["handout"].items()],
        request["functions"],
        request["sound"],
        request["failing"],
        request["symptom"],
        [(path, line) for path, line in request["frames"]],
        request["methods"],
        request["attributes"],
    )
    weights = {(path, line): weight for path, line, weight in request["weights"]}
    candidates: Iterable[CandidateEdit] = (
        logic_edits(program, weights, request["tier"]) if weights else likely_slips(program)
    )
    found: list[Suggestion] = []
    room = _MOST_IN_ALL
    for each in candidates:
        size = sum(len(text) + len(files[each.path].lines[line - 1]) for line, text in each.patch.items())
        if (room := room - size) < 0 or len(found) >= request["most"]:
            break
        if size <= MOST_CHARACTERS:
            found.append((each.path, sorted(each.patch.items()), each.sentence, each.is_guess))
    return found
