"""Keeping a result small, whatever the student's code printed or raised."""

from dataclasses import replace

from grader.model.note import Note
from grader.model.result import CheckResult, Edit, Result
from grader.model.result_json import to_json
from grader.model.text import one_line

# A batch adds the student and any adjustments, and the whole must stay under 200 KB.
MOST_BYTES = 150_000
# JSON spells a character outside the Basic Multilingual Plane in this many bytes.
_WIDEST = 12
_MOST_EDITS = 3


def trimmed(result: Result) -> Result:
    if (not result.fix_first and not result.notes) or len(to_json(result)) <= MOST_BYTES:
        return result
    most = max(20, MOST_BYTES // 2 // _WIDEST // (3 * len(result.checks) + len(result.notes)))

    def shorter(check: CheckResult) -> CheckResult:
        example = check.counterexample
        if example:
            example = replace(example, actual=one_line(example.actual, most), tree=None)
        message = one_line(check.message, 2 * most)
        return replace(check, message=message, counterexample=example, traceback="", printed="", code="")

    notes = tuple(Note(note.kind, one_line(note, most)) for note in result.notes)
    checks = tuple(map(shorter, result.checks))
    repairs = tuple(
        replace(each, edits=tuple(map(_cut, each.edits[:_MOST_EDITS]))) for each in result.repairs
    )
    shortened = replace(result, checks=checks, notes=notes)
    return shortened if len(to_json(shortened)) <= MOST_BYTES else replace(shortened, repairs=repairs)


def _cut(edit: Edit) -> Edit:
    return replace(edit, before=one_line(edit.before, 80), after=edit.after and one_line(edit.after, 80))
