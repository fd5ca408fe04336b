"""Canvas: flat files named ``quillada_LATE_4021_88317_nim-1.py``, with the user's id and then the file's."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grader.downloads.canvas_names import split_names
from grader.downloads.items import Item
from grader.downloads.student_uploads import SiteMatch, UploadedItem
from grader.intake.names import quoted
from grader.model.result import Submitter
from grader.model.submission import Outline

# "Student, Test", whom Canvas makes up when a teacher uses the student view.
_TEST_STUDENT = "studenttest"
_MOST_FROM_A_LONE_STUDENT = 8
_CLASH_SUFFIX = re.compile(r"-(?:\d+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.[^.]*\Z)")


def read(items: Sequence[Item], outline: Outline) -> SiteMatch:
    by_student = defaultdict(list)
    split = split_names(item.name for item in items)
    for item in items:
        if parts := split.get(item.name):
            student = Submitter(parts.user, parts.name or parts.user, late=parts.late)
            piece = UploadedItem(student, item, parts.file)
            by_student[student.id].append((int(parts.attachment or 0), piece))
    # Names such as ada_2026_10_05.py match too, but all students share that number, so it is no user id.
    names = [{piece.student.name for _, piece in numbered} for numbered in by_student.values()]
    is_crowd = len(by_student) == 1 and sum(map(len, by_student.values())) > _MOST_FROM_A_LONE_STUDENT
    if is_crowd or sum(map(len, names)) > 1.5 * len(names):
        return SiteMatch(())
    pieces: list[UploadedItem] = []
    for numbered in by_student.values():
        numbered.sort(key=lambda pair: -pair[0])
        pieces += _without_replaced([piece for _, piece in numbered], outline)
    real = [piece for piece in pieces if piece.student.name != _TEST_STUDENT]
    # With no other work there, a teacher is trying the assignment out.
    if 0 < len(real) < len(pieces):
        tried = [piece.item for piece in pieces if piece.student.name == _TEST_STUDENT]
        return SiteMatch(real, tried, ["Left out the work of Canvas's test student."])
    return SiteMatch(pieces)


def _without_replaced(newest_first: Sequence[UploadedItem], outline: Outline) -> Iterator[UploadedItem]:
    """``nim-1.py`` replaces an older ``nim.py``, but ``part-2.py`` does not replace ``part-1.py``."""
    plain_names = {*outline.skeleton, *(piece.name for piece in newest_first)}
    seen: dict[str, str] = {}
    for piece in newest_first:
        plain = _CLASH_SUFFIX.sub("", piece.name)
        plain = plain if plain in plain_names else piece.name
        if plain in seen:
            note = f"Used {quoted(seen[plain])}, which was uploaded after {quoted(piece.name)}."
            yield replace(piece, is_work=False, note=note)
        else:
            seen[plain] = piece.name
            yield piece
