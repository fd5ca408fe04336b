"""Bringing a results folder of format 1 to the present format. Its visible files stay as they are.

Format 1 kept the ledger, the roster and the overrides straight under ``.grader/``, and no work. The overrides
become decisions, made on the results that the folder holds.
"""

import json
import shutil
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from grader.batch import folder_layout
from grader.batch.adjustments import NOTHING_HANDED_IN
from grader.batch.enrolment import enrol
from grader.batch.filing import file_overrides
from grader.batch.folder_layout import FolderState, assignment_key, feedback_pages, read_state, result_of
from grader.batch.journal import Journal
from grader.batch.lateness import assess_lateness
from grader.batch.ledger import GradedWork, gist_of
from grader.batch.overrides import assign_overrides, read_overrides
from grader.batch.records import ClassRecords
from grader.batch.results_folder import entry_for
from grader.batch.run_record import Absentee, KeptFile, RunRecord
from grader.batch.safe_writes import replace_files
from grader.batch.store import pack
from grader.model.codec import decode, encode
from grader.model.plan import LatePolicy
from grader.model.result import CheckResult, Result, Status, Verdict
from grader.model.result_json import from_data
from grader.reports.class_row import ClassRow

OLD_ROSTER = f"{folder_layout.OWN}/roster.csv"
_OLD_KEPT = {"roster": OLD_ROSTER, "overrides": f"{folder_layout.OWN}/overrides.csv"}
_OLD_LEDGER = f"{folder_layout.OWN}/ledger.jsonl"


def migrate(out: Path) -> None:
    """The state is written last, so a migration that is cut short just starts again."""
    state = read_state(out)
    if state is None or state.format == folder_layout.FORMAT:
        return
    (out / folder_layout.STORE).mkdir(exist_ok=True)
    shutil.rmtree(out / folder_layout.ASSIGNMENTS, ignore_errors=True)
    # Format 1 moved an assignment's only overrides under earlier/ when another was graded into the folder.
    for folder in (out, *sorted((out / folder_layout.EARLIER).glob("*/"), reverse=True)):
        if (old := read_state(folder)) and not (
            out / folder_layout.ASSIGNMENTS / assignment_key(old.assignment)
        ).exists():
            _take_in(folder, out)
    checksum = json.loads((out / folder_layout.STATE).read_bytes()).get("scores_checksum")
    checksums = {} if checksum is None else {folder_layout.SCORES: checksum}
    state = FolderState(state.assignment, assignment_key(state.assignment), state.finished, checksums)
    replace_files({out / folder_layout.STATE: json.dumps(encode(state), indent=2).encode()})
    for name in (_OLD_LEDGER, *_OLD_KEPT.values()):
        (out / name).unlink(missing_ok=True)


def _take_in(folder: Path, out: Path) -> None:
    state = json.loads((folder / folder_layout.STATE).read_bytes())
    name, late = state["assignment"], decode(LatePolicy, state["late"])
    lines = {}
    for line in Journal(folder / _OLD_LEDGER).unread():
        with suppress(KeyError, TypeError, ValueError, AttributeError, ArithmeticError):
            row = decode(ClassRow, line["row"])
            lines[row.student.id] = (line, row, _automatic(folder, name, line, row))
    nothing = _nothing(name, [automatic for _, _, automatic in lines.values()])
    run = RunRecord(name, state["title"], (name,), state["platform"], nothing, late)
    records = ClassRecords(out, assignment_key(name), run)
    records.home.mkdir(parents=True)
    kept = {
        kind: (KeptFile(f"{kind}.csv", records.store.keep_file((folder / path).read_bytes())),)
        for kind, path in _OLD_KEPT.items()
        if (folder / path).exists()
    }
    records.run = replace(run, kept=kept)

    everybody = {}
    for id, (line, row, automatic) in lines.items():
        if NOTHING_HANDED_IN not in automatic.notes:
            penalty = assess_lateness(row.student, late)[1]
            work = line["work"]
            everybody[id] = GradedWork(
                row.student, row.page, gist_of(automatic), penalty, line["grading"], work, work
            )
            records.store.keep_result(id, line["grading"], work, pack(automatic))
    students = [graded.student for graded in everybody.values()]
    enrolment = enrol(students, records.roster())
    pages = feedback_pages([*students, *enrolment.missing]) | {
        id: row.page for id, (_, row, _) in lines.items()
    }
    absentees = tuple(Absentee(student, pages[student.id]) for student in enrolment.missing)
    records.run = replace(
        records.run, students=tuple(everybody), absentees=absentees, sections=enrolment.sections
    )
    everybody |= {graded.student.id: graded for graded in records.absentees()}

    rows = [row for file in records.kept("overrides") for row in read_overrides(file, run.max_score).rows]
    file_overrides(records, everybody, assign_overrides(rows, enrolment.people)[0], seen={})
    written = [id for id in lines if id in everybody]
    for id in written:
        (line, row, _), graded = lines[id], everybody[id]
        records.ledger.record(
            entry_for(graded, records.terms(graded), row, graded.gist, tuple(line["checksums"]))
        )
    records.ledger.finish(written)
    replace_files({records.home / folder_layout.RUN: json.dumps(encode(records.run)).encode()})


def _automatic(folder: Path, name: str, line: dict[str, Any], row: ClassRow) -> Result:
    """The line has the status, and the number of notes, from before the adjustments."""
    result = Result(name, Status.GRADER_ERROR, None, row.max_score)
    with suppress(OSError, ValueError, TypeError, AttributeError):
        result = from_data(json.loads((folder / result_of(row.page)).read_bytes()))
    notes = result.notes[len(result.notes) - line["notes"] :]
    status = Status(line["status"])
    return replace(
        result, score=row.automatic_score, status=status, notes=notes, adjustments=(), student=None
    )


def _nothing(name: str, results: list[Result]) -> Result:
    """The rubric is not at hand, so its checks are read from a result."""
    model = max(results, key=lambda result: len(result.checks), default=None)
    checks = tuple(
        CheckResult(check.id, check.part, check.title, Verdict.SKIPPED, Decimal(0), check.max_score)
        for check in (model.checks if model else ())
    )
    maximum = model.max_score if model else Decimal(0)
    return Result(name, Status.NOT_GRADABLE, Decimal(0), maximum, checks, (NOTHING_HANDED_IN,))
