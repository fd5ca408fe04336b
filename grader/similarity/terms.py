"""Reads a term's work, from a results folder or from a course site's download. It changes neither."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from grader.errors import UsageError
from grader.intake.names import listed
from grader.intake.own_feedback import without_feedback
from grader.model.result import Submitter
from grader.model.submission import Outline, Submission
from grader.reports.class_row import FailedCheck, summarise
from grader.results import folder_layout
from grader.results.opening import open_records, require_finished
from grader.results.records import ClassRecords, submission_in
from grader.similarity.pairs import Entrant
from grader.similarity.ranking import enter
from grader.similarity.teams import teams_of
from grader.sites.downloads.items import open_source
from grader.sites.downloads.merge_uploads import Upload, merge_uploads
from grader.sites.downloads.recognise import recognise
from grader.sites.gradebooks.people import label

_Found = tuple[Submitter, Submission | None, Sequence[FailedCheck]]


@dataclass(frozen=True)
class Term:
    entrants: tuple[Entrant, ...]
    notes: tuple[str, ...]
    has_the_task: bool
    """Whether anybody defines any name that the assignment asks for."""


def records_with_work(out: Path, remedy: str, leave_unchanged: bool = False) -> tuple[ClassRecords, Outline]:
    records = open_records(out, leave_unchanged)
    require_finished(records)
    if records.run.outline:
        return records, records.run.outline
    raise UsageError(f"an earlier version of the grader wrote {out}, and kept no code in it. {remedy}")


def current_term(records: ClassRecords, outline: Outline) -> Term:
    term = _term(_graded(records, outline), "")
    teams = teams_of([each.student for each in term.entrants], records.roster())
    entrants = (replace(each, team=teams.get(each.id, "")) for each in term.entrants)
    return replace(term, entrants=tuple(entrants))


def earlier_terms(paths: Sequence[Path], out: Path, outline: Outline) -> Iterator[Term]:
    """Their work is looked for as this assignment's would be."""
    places = {path.resolve(): path for path in paths}
    if out.resolve() in places:
        raise UsageError(f"--earlier {places[out.resolve()]} is the class itself. Give another term's.")
    for path, name in zip(places.values(), _names([*places, out.resolve()]), strict=False):
        if (path / folder_layout.OWN).exists() or all(
            (path / name).exists() for name in folder_layout.RESERVED
        ):
            records, _ = records_with_work(
                path, "Give that term's download in its place.", leave_unchanged=True
            )
            term = _term(_graded(records, outline), name)
        else:
            term = _term(_downloaded(path, out, outline), name)
        if not term.has_the_task:
            wanted = listed(each.name for each in outline.wanted)
            raise UsageError(f"--earlier {path} seems to be another assignment: nobody in it has {wanted}.")
        yield term


def _names(places: Sequence[Path]) -> list[str]:
    """The last parts of each path, as few as tell them all apart: ``2024/nim`` and ``2025/nim``."""
    length = 1
    while len({place.parts[-length:] for place in places}) < len(places):
        length += 1
    return [Path(*place.parts[-length:]).as_posix() for place in places]


def _graded(records: ClassRecords, outline: Outline) -> Iterator[_Found]:
    for graded in records.handed_in():
        row = records.ledger.entries[graded.student.id].row
        if records.work_in_force(graded) != graded.work:
            row = summarise(records.automatic(graded), graded.page)
        yield graded.student, _code(partial(records.upload, graded), outline), row.faults


def _downloaded(path: Path, out: Path, outline: Outline) -> Iterator[_Found]:
    with open_source(path, out) as root:
        for handin in recognise(root, outline).handins:
            yield handin.student, _code(partial(merge_uploads, handin, outline), outline), ()


def _code(read: Callable[[], Upload], outline: Outline) -> Submission | None:
    try:
        upload = read()
        # A folder keeps work as it was read then, which may be with our feedback in it.
        return submission_in(replace(upload, files=without_feedback(upload.files)), outline)
    except Exception:  # As in a batch, one student's files never stop the rest. They are named in a note.
        return None


def _term(found: Iterable[_Found], name: str) -> Term:
    entrants, without_code, has_the_task = [], [], False
    for student, work, faults in found:
        if work:
            entrants.append(enter(student, work, faults, name))
            has_the_task |= bool(work.homes)
        else:
            without_code.append(label(student.name, student.id))
    note = f"Not compared{name and f', in {name}'}, since no code could be read: {listed(without_code, 10)}."
    return Term(tuple(entrants), (note,) if without_code else (), has_the_task)
