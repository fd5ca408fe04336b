"""From a results folder to the files that a course site takes."""

import os
import zipfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Literal

from grader.batch.exported_folder import ExportedFolder, open_for_export
from grader.batch.feedback_export import FeedbackSummary, is_our_zip, pack_feedback
from grader.batch.publishing import over_the_maximum
from grader.errors import UsageError
from grader.model.result import Status, points
from grader.model.text import one_line
from grader.reports.statuses import STATUS_LABELS
from grader.results import folder_layout
from grader.results.enrolment import enrol
from grader.results.members import as_individuals
from grader.results.opening import is_read_only
from grader.results.records import ClassRecords
from grader.safe_writes import refuse_to_replace, save_file
from grader.sites.canvas_names import ANONYMOUS
from grader.sites.feedback.route import ExportedFiles
from grader.sites.gradebooks.fill_scores import Grade, fill, match_rows
from grader.sites.gradebooks.gradebook import Gradebook, GradebookFormat, TargetColumn, check_column
from grader.sites.gradebooks.loading import file_and_sheet, load
from grader.sites.gradebooks.people import Person
from grader.sites.gradebooks.spreadsheet import SavedFile, read_number, read_sheet
from grader.sites.table import GRADEBOOKS, ROUTES, SITES

ACCEPTABLE = (Status.NEEDS_REVIEW.value, Status.NOT_GRADABLE.value)
_ANONYMOUS = (
    "this download is anonymous, and no gradebook or roster has its ids. Canvas also drops imported grades "
    "until an anonymous assignment is posted. Either enter the scores from scores.csv in SpeedGrader, or "
    "post the assignment's grades, which shows the names, and grade a new download."
)
_UP_TO_DATE = "If anybody has graded on the site since you downloaded {}, download it and export again."
_UNSCALED = "Check that the column is out of {} points. If it is not, export again with --out-of."


@dataclass(frozen=True)
class ExportSummary:
    column: str
    """The heading of the column that was filled."""
    maximum: Decimal
    written: int
    """How many rows have a score from these results."""
    held: tuple[str, ...]
    """Students whose score was left out, each with the reason."""
    closed: tuple[str, ...]
    """Students whose row takes no score, since the site has it excused or locked."""
    unmatched: tuple[str, ...]
    """Students who have a result and no row, or more than one that could be theirs."""
    without_result: tuple[str, ...]
    """Students who have a row and no result."""
    notices: tuple[str, ...]
    feedback: FeedbackSummary | None
    replaced: tuple[str, ...]
    """Students whose grade in the gradebook changes, each with the old one and the new."""
    zeros: tuple[str, ...]
    """Students who get a score of 0."""
    steps: tuple[str, ...]
    """What to do on the site."""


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
    if to not in GRADEBOOKS:
        raise UsageError(f"cannot export to {to!r}. Choose from {', '.join(GRADEBOOKS)}.")
    platform, maximum = GRADEBOOKS[to], None if out_of is None else Decimal(str(out_of))
    if maximum is not None and not (maximum.is_finite() and 0 < maximum < 10**9):
        raise UsageError(f"--out-of takes a number of points above zero, not {out_of}.")
    with open_for_export(Path(results)) as folder:
        records, run = folder.records, folder.records.run
        _check_outputs(out, zip_out, records, template and file_and_sheet(Path(template))[0])
        grades = _grades(folder, accept, is_own=run.platform == to and platform.own_ids)
        target = TargetColumn(
            run.name,
            run.title,
            maximum or grades[0].max_score,
            column,
            filled_before=records.filled_columns(),
            is_scale_given=maximum is not None,
        )
        if template is None:
            book, claims, unmatched = _fresh(platform, grades, target)
        else:
            file = load(Path(template), encoding, keep_utf16=True)
            book, claims, unmatched = _from_template(platform, grades, target, file, records.out)
        maximum = _maximum(book, maximum)
        filled = fill(book, claims, unmatched, maximum)
        texts = dict.fromkeys(filled.scored, "")
        if zip_out and platform.takes_feedback:
            texts = {at: folder.short_letter(each.submission) for at, each in filled.scored.items()}
        upload = platform.for_upload(book, filled.sheet, texts)
        delivery = None
        if zip_out:
            packed, delivery = pack_feedback(folder, to, filled, upload.has_feedback)
            save_file(zip_out, packed, for_staff=True)
        save_file(out, upload.sheet.as_csv(), for_staff=True)
        if not is_read_only(records.out):
            records.note_filled(book.title)

    written = filled.scored.values()
    zeros = tuple(str(each.person) for each in written if not each.score)
    adjustments = (made for each in written for made in folder.results[each.submission].gist.adjustments)
    files = ExportedFiles(
        one_line(str(out)),
        one_line(str(zip_out)) if zip_out else None,
        has_short_texts=upload.has_feedback,
        has_zeros=bool(zeros),
        has_late_penalties=any(made.kind == "late" for made in adjustments),
        has_extra_credit=any(each.score > (maximum or target.maximum) for each in written),
    )
    checks = []
    if template is not None:
        checks.append(_UP_TO_DATE.format(one_line(str(template))))
    if maximum is None:
        checks.append(_UNSCALED.format(points(target.maximum)))
    gists = (saved.gist for saved in folder.results.values())
    notices = (
        *folder.notices,
        *filled.notices,
        *upload.notices,
        *platform.warnings(book, [each.person for each in written]),
        *over_the_maximum(each for each in gists if each.status is Status.GRADED),
    )
    return ExportSummary(
        book.title,
        maximum or target.maximum,
        filled.written,
        filled.held,
        filled.closed,
        filled.unmatched,
        filled.without_result,
        notices,
        delivery,
        filled.replaced,
        zeros,
        (*checks, *ROUTES[to].steps(files)),
    )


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
    has_private_ids = downloaded_from in SITES and SITES[downloaded_from].has_private_ids
    numbered_alike = _roster_has_the_downloads_ids(folder)
    grades = []
    for person, owner in as_individuals(enrol(students, folder.roster), apart):
        if owner not in folder.results:
            continue
        saved = folder.results[owner]
        student, result, graded = saved.student, saved.gist, saved.graded
        # The id of a group's member, or of a student who handed in nothing, came from the roster.
        has_download_id = bool(graded.work) and not student.members and not graded.group
        is_native = is_own and (has_download_id or numbered_alike)
        if is_native and downloaded_from == "canvas":
            person = replace(person, canvas_id=person.ids[0])
        if has_download_id and not is_own and has_private_ids:
            person = replace(person, ids=person.ids[1:], doubtful_id=person.ids[0])
        is_accepted = result.status is Status.GRADED or result.status.value in accept
        why = ". ".join((STATUS_LABELS[result.status], *(one_line(note, 200) for note in result.notes[:1])))
        score = result.score if is_accepted else None
        if is_excused := result.status is Status.EXCUSED:
            why = "excused. This site's import has no word for that, so excuse them there."
        grades.append(Grade(person, score, result.max_score, why, is_native, is_excused, owner))
    return grades


def _roster_has_the_downloads_ids(folder: ExportedFolder) -> bool:
    handed_in = set(folder.records.run.students)
    listed = {person.ids[0] for person in folder.roster if person.ids}
    return 2 * len(handed_in & listed) > len(handed_in)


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
    check_column(book, target)
    return replace(book, notices=(*file.notices, *book.notices)), claims, unmatched


def _fresh(
    platform: GradebookFormat, grades: Sequence[Grade], target: TargetColumn
) -> tuple[Gradebook, dict[int, list[Grade]], list[str]]:
    if platform.fresh is None:
        raise UsageError(f"{platform.title} takes only its own file. Give it as --template.")
    by_person: dict[Person, list[Grade]] = {}
    for grade in grades:
        by_person.setdefault(grade.person, []).append(grade)
    book = platform.fresh(list(by_person), target)
    claims = {at: by_person.pop(person) for at, person in enumerate(book.people) if person}
    if not claims:
        raise UsageError(
            f"the results have no ids that {platform.title} knows. Give its exported gradebook as "
            "--template, or as the batch's --roster."
        )
    return book, claims, [str(person) for person in by_person]


def _maximum(book: Gradebook, given: Decimal | None) -> Decimal | None:
    """What to scale the scores to, if that is known."""
    try:
        maximum = read_number(book.maximum) if book.maximum else None
    except ValueError as error:
        if given:
            return given
        raise UsageError(f"{book.sheet.name}, the column's maximum: {error} --out-of sets it.") from None
    if given and maximum and given > maximum and not book.takes_extra_credit:
        raise UsageError(
            f"--out-of {points(given)} is over the column's maximum of {points(maximum)}, and the site skips "
            "such scores. Raise the maximum there and download the file again, or leave out --out-of."
        )
    if not given and maximum is not None and maximum <= 0:
        raise UsageError(
            f"{book.sheet.name}: the column is worth no points. Say what it is out of with --out-of."
        )
    return given or maximum
