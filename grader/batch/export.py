"""From a results folder to the files that a course site takes."""

import os
import zipfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Literal

from grader.batch.exported_folder import ExportedFolder, open_for_export
from grader.batch.feedback_export import FeedbackSummary, is_our_zip, pack_feedback
from grader.batch.run_notices import over_the_maximum
from grader.downloads.canvas_names import ANONYMOUS
from grader.errors import UsageError
from grader.gradebooks.fill_scores import Grade, fill, match_rows
from grader.gradebooks.gradebook import Gradebook, GradebookFormat, TargetColumn
from grader.gradebooks.loading import load
from grader.gradebooks.people import Person
from grader.gradebooks.sites import PLATFORMS
from grader.gradebooks.spreadsheet import SavedFile, read_number, read_sheet, tidy
from grader.model.result import Status
from grader.model.text import one_line
from grader.reports.statuses import STATUS_LABELS
from grader.results import folder_layout
from grader.results.enrolment import enrol
from grader.results.members import as_individuals
from grader.results.records import ClassRecords
from grader.safe_writes import refuse_to_replace, save_file

ACCEPTABLE = (Status.NEEDS_REVIEW.value, Status.NOT_GRADABLE.value)
# Downloads whose ids mean nothing anywhere else.
_PRIVATE_IDS = ("canvas", "moodle", "brightspace")
_ANONYMOUS = (
    "this download is anonymous, and no gradebook or roster has its ids. Canvas also drops imported grades "
    "until an anonymous assignment is posted. Either enter the scores from scores.csv in SpeedGrader, or "
    "post the assignment's grades, which shows the names, and grade a new download."
)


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
    feedback: FeedbackSummary | None = None


def export_grades(
    results: str | os.PathLike[str],
    to: str,
    out: str | os.PathLike[str],
    *,
    template: str | os.PathLike[str] | None = None,
    column: str | None = None,
    out_of: Decimal | float | None = None,
    accept: Collection[Literal["needs_review", "not_gradable"]] = (),
    feedback: str | os.PathLike[str] | None = None,
    encoding: str | None = None,
) -> ExportSummary:
    """Write the gradebook file ``out`` for the platform ``to``, and the zip ``feedback`` if it is named."""
    out, zip_out = Path(out), None if feedback is None else Path(feedback)
    if to not in PLATFORMS:
        raise UsageError(f"cannot export to {to!r}. Choose from {', '.join(PLATFORMS)}.")
    platform, maximum = PLATFORMS[to], None if out_of is None else Decimal(str(out_of))
    if maximum is not None and not (maximum.is_finite() and 0 < maximum < 10**9):
        raise UsageError(f"--out-of takes a number of points above zero, not {out_of}.")
    with open_for_export(Path(results)) as folder:
        run = folder.records.run
        _check_outputs(out, zip_out, folder.records, template)
        grades = _grades(folder, accept, is_own=run.platform == to and platform.own_ids)
        top = maximum or grades[0].max_score
        target = TargetColumn(run.name, run.title, top, column)
        if template is None:
            book, claims, unmatched = _fresh(platform, grades, target)
        else:
            file = load(Path(template), encoding, keep_utf16=True)
            book, claims, unmatched = _from_template(platform, grades, target, file, folder.records.out)
        if zip_out and platform.for_feedback:
            book = platform.for_feedback(book)
        maximum = maximum or _maximum(book)
        filled = fill(
            book,
            claims,
            unmatched,
            maximum,
            folder.short_letter,
        )
        delivery = None
        if zip_out:
            packed, delivery = pack_feedback(folder, to, filled, out, zip_out)
            save_file(zip_out, packed, for_staff=True)
        save_file(out, filled.data, for_staff=True)
    scored = [(row, folder.results[grade.submission].gist) for grade, row in filled.scored]
    return ExportSummary(
        tidy(book.sheet.header[book.column]),
        maximum or target.maximum,
        filled.written,
        filled.held,
        filled.closed,
        filled.unmatched,
        filled.without_result,
        (
            *folder.notices,
            *filled.notices,
            *platform.warnings(book, scored),
            *_scale_notices(folder, maximum),
        ),
        delivery,
    )


def _scale_notices(folder: ExportedFolder, maximum: Decimal | None) -> Iterator[str]:
    gists = (saved.gist for saved in folder.results.values())
    yield from over_the_maximum(each for each in gists if each.status is Status.GRADED)
    if maximum is None:
        yield "The column's maximum is not known, so scores were not scaled. --out-of sets it."


def _check_outputs(
    out: Path, feedback: Path | None, records: ClassRecords, template: str | os.PathLike[str] | None
) -> None:
    if feedback and feedback.resolve() == out.resolve():
        raise UsageError(f"--out and --feedback both name {out}. They are two files.")
    _check_output("--out", out, records, template)
    if out.is_file() and zipfile.is_zipfile(out):
        raise UsageError(f"--out {out} is a zip or a workbook, perhaps the download. Name a CSV file.")
    if feedback:
        _check_output("--feedback", feedback, records, template)
        if feedback.is_file() and feedback.stat().st_size and not is_our_zip(feedback):
            raise UsageError(
                f"--feedback {feedback} is a file that the grader did not write, perhaps the download. "
                "Name a new zip."
            )


def _check_output(
    option: str, out: Path, records: ClassRecords, template: str | os.PathLike[str] | None
) -> None:
    if out.is_dir():
        raise UsageError(f"{option} {out} is a folder. Name the file to write.")
    if out.exists() and template is not None and Path(template).exists() and out.samefile(template):
        raise UsageError(
            f"{option} {out} is the template. Write to another file, so that the old grades survive."
        )
    folder = records.out
    refuse_to_replace(option, out, (folder.resolve() / place for place in records.run.inputs))
    own = (*folder_layout.VISIBLE, folder_layout.OWN)
    if any(out.resolve().is_relative_to(folder.resolve() / name) for name in own):
        raise UsageError(f"{option} {out} belongs to the batch's results. Choose another name.")


def _grades(folder: ExportedFolder, accept: Collection[str], is_own: bool) -> list[Grade]:
    """One for each person, so several for a group."""
    students = [saved.student for saved in folder.results.values() if not saved.graded.group]
    downloaded_from = folder.records.run.platform
    apart = [member for member in folder.records.run.members if member.student.id in folder.results]
    if downloaded_from == "canvas" and {student.name for student in students} == {ANONYMOUS}:
        raise UsageError(_ANONYMOUS)
    grades = []
    for person, owner in as_individuals(enrol(students, folder.roster), apart):
        if owner not in folder.results:
            continue
        saved = folder.results[owner]
        student, result, graded = saved.student, saved.gist, saved.graded
        # The id of a group's member, or of a student who handed in nothing, came from somewhere else.
        has_download_id = bool(graded.work) and not student.members and not graded.group
        if has_download_id and not is_own and downloaded_from in _PRIVATE_IDS:
            person = replace(person, ids=person.ids[1:], doubtful_id=person.ids[0])
        is_accepted = result.status is Status.GRADED or result.status.value in accept
        why = ". ".join((STATUS_LABELS[result.status], *(one_line(note, 200) for note in result.notes[:1])))
        score = result.score if is_accepted else None
        if is_excused := result.status is Status.EXCUSED:
            why = "excused. This site's import has no word for that, so excuse them there."
        is_native = is_own and has_download_id
        grades.append(Grade(person, score, result.max_score, why, is_native, is_excused, owner))
    return grades


def _from_template(
    platform: GradebookFormat, grades: Sequence[Grade], target: TargetColumn, file: SavedFile, folder: Path
) -> tuple[Gradebook, dict[int, list[Grade]], list[str]]:
    book = platform.prepare(read_sheet(file, platform.is_heading, platform.headings), target)
    claims, unmatched = match_rows(book, grades, platform)
    if not claims:
        raise UsageError(
            f"no row of {file.name} matches a student in {folder}, such as {unmatched[0]}. If it is the "
            "right gradebook, run the batch with a --roster that has its ids and the students' names."
        )
    return replace(book, notices=(*file.notices, *book.notices)), claims, unmatched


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
