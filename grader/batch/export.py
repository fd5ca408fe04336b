"""From a results folder to the file that a course site takes."""

import json
import os
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Literal

from grader.batch import folder_layout
from grader.batch.adjustments import NOTHING_HANDED_IN
from grader.batch.enrolment import enrol
from grader.batch.migration import OLD_ROSTER
from grader.batch.opening import require_state, unfinished, writing_turn
from grader.batch.publishing import publish_decisions
from grader.batch.run_notices import over_the_maximum
from grader.batch.safe_writes import save_file
from grader.errors import UsageError
from grader.gradebooks.fill_scores import Grade, fill, match_rows
from grader.gradebooks.gradebook import Gradebook, GradebookFormat, TargetColumn
from grader.gradebooks.people import Person
from grader.gradebooks.roster import read_roster
from grader.gradebooks.sites import PLATFORMS
from grader.gradebooks.spreadsheet import load, read_number, read_sheet, tidy
from grader.model.codec import decode
from grader.model.result import Result, Status
from grader.model.result_json import from_data
from grader.model.text import one_line
from grader.reports.statuses import STATUS_LABELS

ACCEPTABLE = (Status.NEEDS_REVIEW.value, Status.NOT_GRADABLE.value)
# Downloads whose ids mean nothing anywhere else.
_PRIVATE_IDS = ("canvas", "moodle", "brightspace")


@dataclass(frozen=True)
class ExportSummary:
    column: str
    maximum: Decimal
    written: int
    """How many rows have a score from these results."""
    held: tuple[str, ...]
    """Students whose score was left out, each with the reason."""
    closed: tuple[str, ...]
    """Students whose row takes no score, since the site has it excused or locked."""
    unmatched: tuple[str, ...]
    """Students who have a result and no row."""
    without_result: tuple[str, ...]
    """Students who have a row and no result."""
    notices: tuple[str, ...]


@dataclass(frozen=True)
class _Assignment:
    """What the results are of, and which site's download they came from."""

    assignment: str
    title: str
    platform: str


def export_grades(
    results: str | os.PathLike[str],
    to: str,
    out: str | os.PathLike[str],
    *,
    template: str | os.PathLike[str] | None = None,
    column: str | None = None,
    out_of: Decimal | float | None = None,
    accept: Collection[Literal["needs_review", "not_gradable"]] = (),
) -> ExportSummary:
    """Write the gradebook file ``out`` for the platform ``to``, as ``grader export`` does."""
    folder, out = Path(results), Path(out)
    if to not in PLATFORMS:
        raise UsageError(f"cannot export to {to!r}. Choose from {', '.join(PLATFORMS)}.")
    platform, maximum = PLATFORMS[to], None if out_of is None else Decimal(str(out_of))
    if maximum is not None and not (maximum.is_finite() and 0 < maximum < 10**9):
        raise UsageError(f"--out-of takes a number of points above zero, not {out_of}.")
    state, found, roster = _read_folder(folder)
    _check_out(out, folder, template)
    grades = _grades(found, roster, accept, state.platform, is_own=state.platform == to and platform.own_ids)
    target = TargetColumn(state.assignment, state.title, maximum or found[0].max_score, column)

    if template is None:
        book, claims, unmatched = _fresh(platform, grades, target)
    else:
        book = platform.prepare(
            read_sheet(load(Path(template)), platform.is_heading, platform.headings), target
        )
        claims, unmatched = match_rows(book, grades, platform)
        if not claims:
            raise UsageError(
                f"no row of {template} matches a student in {folder}, such as {unmatched[0]}. If it is the "
                "right gradebook, run the batch with a --roster that has its ids and the students' names."
            )
    maximum = maximum or _maximum(book)
    filled = fill(book, claims, unmatched, maximum)
    notices = (*filled.notices, *over_the_maximum(each for each in found if each.status is Status.GRADED))
    if maximum is None:
        notices += ("The column's maximum is not known, so scores were not scaled. --out-of sets it.",)
    save_file(out, filled.data)
    title, top = tidy(book.sheet.header[book.column]), maximum or target.maximum
    return ExportSummary(
        title,
        top,
        filled.written,
        filled.held,
        filled.closed,
        filled.unmatched,
        filled.without_result,
        notices,
    )


def _read_folder(folder: Path) -> tuple[_Assignment, list[Result], Sequence[Person]]:
    """With the desk's latest decisions. A folder of format 1 has none, and is read as it is."""
    require_state(folder)
    with ExitStack() as stack:
        with suppress(OSError):  # A folder that is read-only here can still be exported.
            stack.enter_context(writing_turn(folder))
        state = require_state(folder)
        if not state.finished:
            raise unfinished(folder)
        if state.format < folder_layout.FORMAT:
            graded = decode(_Assignment, json.loads((folder / folder_layout.STATE).read_bytes()))
            roster = read_roster(load(folder / OLD_ROSTER)) if (folder / OLD_ROSTER).exists() else ()
        else:
            records = publish_decisions(folder)
            graded, roster = (
                _Assignment(records.run.name, records.run.title, records.run.platform),
                records.roster(),
            )
        found = [_read_result(path) for path in sorted((folder / folder_layout.RESULTS).glob("[!.]*.json"))]
        if not found:
            raise unfinished(folder)
        return graded, found, roster


def _read_result(path: Path) -> Result:
    with suppress(ValueError, TypeError, AttributeError, ArithmeticError):
        result = from_data(json.loads(path.read_bytes()) | {"checks": []})
        if result.student:
            return result
    raise UsageError(f"{path} is not a student's result. Run the batch again to repair the folder.")


def _check_out(out: Path, folder: Path, template: str | os.PathLike[str] | None) -> None:
    if out.is_dir():
        raise UsageError(f"--out {out} is a folder. Name the file to write.")
    if out.exists() and template is not None and Path(template).exists() and out.samefile(template):
        raise UsageError(
            f"--out {out} is the template. Write to another file, so that the old grades survive."
        )
    own = (*folder_layout.VISIBLE, folder_layout.OWN)
    if any(out.resolve().is_relative_to(folder.resolve() / name) for name in own):
        raise UsageError(f"--out {out} belongs to the batch's results. Choose another name.")


def _grades(
    found: Sequence[Result],
    roster: Sequence[Person],
    accept: Collection[str],
    downloaded_from: str,
    is_own: bool,
) -> list[Grade]:
    """One for each person, so several for a group."""
    students = [result.student for result in found if result.student]
    by_id = {student.id: (student, result) for student, result in zip(students, found, strict=True)}
    grades = []
    for person, owner in enrol(students, roster).people:
        if owner not in by_id:
            continue
        student, result = by_id[owner]
        # The id of a group's member, or of a student who handed in nothing, came from somewhere else.
        has_download_id = not student.members and NOTHING_HANDED_IN not in result.notes
        if has_download_id and not is_own and downloaded_from in _PRIVATE_IDS:
            person = replace(person, ids=person.ids[1:], doubtful_id=person.ids[0])
        is_accepted = result.status is Status.GRADED or result.status.value in accept
        why = ". ".join((STATUS_LABELS[result.status], *(one_line(note, 200) for note in result.notes[:1])))
        score = result.score if is_accepted else None
        if is_excused := result.status is Status.EXCUSED:
            why = "excused. This site's import has no word for that, so excuse them there."
        grades.append(Grade(person, score, result.max_score, why, is_own and has_download_id, is_excused))
    return grades


def _fresh(
    platform: GradebookFormat, grades: Sequence[Grade], target: TargetColumn
) -> tuple[Gradebook, dict[int, list[Grade]], list[str]]:
    if platform.fresh is None:
        raise UsageError(f"{platform.title} takes only its own file. Give it as --template.")
    by_person: dict[Person, list[Grade]] = {}
    for grade in grades:
        by_person.setdefault(grade.person, []).append(grade)
    book = platform.fresh(list(by_person), target, {grade.person for grade in grades if grade.is_native})
    claims = {at: by_person.pop(person) for at, person in enumerate(book.people) if person}
    if not claims:
        raise UsageError(
            f"the results have no ids that {platform.title} knows. Give its exported gradebook as "
            "--template, or as the batch's --roster."
        )
    return book, claims, [str(person) for person in by_person]


def _maximum(book: Gradebook) -> Decimal | None:
    if not book.maximum:
        return None
    try:
        maximum = read_number(book.maximum)
    except ValueError as error:
        raise UsageError(f"{book.sheet.name}, the column's maximum: {error} --out-of sets it.") from None
    if maximum <= 0:
        raise UsageError(
            f"{book.sheet.name}: the column is worth no points. Say what it is out of with --out-of."
        )
    return maximum
