"""What a rubric marks by hand, as part of a result."""

from collections.abc import Sequence
from dataclasses import replace

from grader.intake.names import listed
from grader.model.note import Note, NoteKind
from grader.model.result import Adjustment, Criterion, Result, Status, points


def with_criteria(result: Result, criteria: Sequence[Criterion]) -> Result:
    """Add the criteria's points to the maximum, and their marks to the score. An empty one needs a person."""
    if not criteria:
        return result
    result = replace(
        result,
        max_score=result.max_score + sum(each.max_score for each in criteria),
        criteria=tuple(criteria),
    )
    if result.score is None:
        return result
    marks = [Adjustment("manual", each.score, each.title) for each in criteria if each.score is not None]
    score = result.score + sum(mark.change for mark in marks)
    result = replace(result, score=score, adjustments=(*result.adjustments, *marks))
    empty = [each.title for each in criteria if each.score is None]
    if not empty or result.status is Status.NOT_GRADABLE:
        return result
    note = Note(NoteKind.NOT_MARKED_YET, f"Not marked yet: {listed(empty, len(empty))}.")
    notes = (note, *result.notes) if result.status is Status.GRADED else (*result.notes, note)
    return replace(result, status=Status.NEEDS_REVIEW, notes=notes)


def waits_only_for_marks(notes: Sequence[Note]) -> bool:
    """Any other doubt comes before that note."""
    return bool(notes) and notes[0].kind is NoteKind.NOT_MARKED_YET


def automatic_part(result: Result, criteria: Sequence[Criterion]) -> Result:
    """For a platform or a self-check, where the marks are never known."""
    if not criteria:
        return result
    titles = listed([each.title for each in criteria], len(criteria))
    further = points(sum((each.max_score for each in criteria[1:]), criteria[0].max_score))
    note = f"This score is the automatic part. Course staff mark a further {further} by hand: {titles}."
    return replace(result, notes=(*result.notes, Note(NoteKind.MARKED_BY_HAND, note)))
