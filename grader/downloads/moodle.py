"""Moodle: a folder ``Ada Quill_5512_assignsubmission_file`` each, or flat files with that prefix."""

import re
from collections.abc import Sequence

from grader.downloads.items import Item
from grader.downloads.student_uploads import SiteMatch, UploadedItem
from grader.model.result import Submitter
from grader.model.submission import Outline

# The default group has no number.
ENTRY = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d*))?_assignsubmission_(?P<kind>[a-z0-9]+)(?:_(?P<file>.*))?")


def read(items: Sequence[Item], outline: Outline) -> SiteMatch:
    pieces = []
    for item in items:
        if match := ENTRY.fullmatch(item.name):
            student = Submitter(match["id"] or match["name"], match["name"] or match["id"] or "")
            pieces.append(
                UploadedItem(student, item, match["file"] or ("" if item.is_folder else match["kind"]))
            )
    return SiteMatch(pieces)
