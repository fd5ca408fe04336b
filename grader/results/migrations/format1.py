"""Format 1 kept a ledger, the roster and the overrides straight under ``.grader/``, and no work.

Its only results are the visible ones. The overrides become decisions, made on those results.
"""

import json
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from grader.model.codec import decode
from grader.model.note import NoteKind
from grader.model.plan import LatePolicy
from grader.model.result import CheckResult, Result, Status, Verdict
from grader.model.result_json import from_data
from grader.reports.class_row import ClassRow
from grader.results import folder_layout
from grader.results.adjustments import NOTHING_HANDED_IN, adjust
from grader.results.database import Database, pack
from grader.results.enrolment import enrol
from grader.results.filing import file_overrides
from grader.results.folder_layout import assignment_key, feedback_pages, result_of
from grader.results.lateness import assess_lateness
from grader.results.ledger import GradedWork, entry_for, gist_of
from grader.results.migrations.note_kinds import with_note_kinds
from grader.results.migrations.old_files import claim_visible_files, json_lines, read_json
from grader.results.overrides import assign_overrides, read_overrides
from grader.results.policy import Policy
from grader.results.records import ClassRecords
from grader.results.run_record import Absentee, FolderState, KeptFile, RunRecord, save_run, save_state
from grader.sites.gradebooks.loading import load


def copy_in(out: Path, database: Database) -> None:
    state = read_json(out / folder_layout.FORMAT_FILE)
    records, is_whole = _copy_assignment(out, out, database)
    checksum = state.get("scores_checksum")
    claim_visible_files(records, {} if checksum is None else {folder_layout.SCORES: checksum})
    save_state(database, FolderState(records.run.name, records.key, state["finished"] and is_whole))

    # Format 1 moved an assignment's only overrides under earlier/ when another was graded into the folder.
    names = {records.run.name}
    for path in sorted(out.glob(f"{folder_layout.EARLIER}/*/{folder_layout.FORMAT_FILE}"), reverse=True):
        if (name := read_json(path)["assignment"]) not in names:
            names.add(name)
            _copy_assignment(path.parents[1], out, database)


def _copy_assignment(folder: Path, out: Path, database: Database) -> tuple[ClassRecords, bool]:
    """Its records, and whether the ledger and the overrides are whole."""
    own, state = folder / folder_layout.OWN, read_json(folder / folder_layout.FORMAT_FILE)
    name, late = state["assignment"], decode(LatePolicy, state["late"])
    lines, line = {}, None
    for _, line in json_lines(own / "ledger.jsonl"):
        with suppress(KeyError, TypeError, ValueError, AttributeError, ArithmeticError):
            row = decode(ClassRow, line["row"])
            lines[row.student.id] = (line, row, _automatic(folder, line, row))
    is_whole = line is not None
    nothing = _nothing(name, [automatic for _, _, automatic in lines.values() if automatic])
    run = RunRecord(name, state["title"], (name,), state["platform"], nothing, late)
    records = ClassRecords(out, database, assignment_key(name), run)
    kept = {
        kind: (KeptFile(f"{kind}.csv", records.store.keep_sheet(load(own / f"{kind}.csv").data)),)
        for kind in folder_layout.KEPT
        if (own / f"{kind}.csv").exists()
    }
    records.run = replace(run, kept=kept, flags=Policy.of(late, None))

    everybody = {}
    for id, (line, row, automatic) in lines.items():
        if automatic and any(note.kind is NoteKind.NOTHING_HANDED_IN for note in automatic.notes):
            continue
        if automatic:
            records.store.keep_result(id, line["grading"], line["work"], pack(automatic))
        gist = gist_of(automatic or Result(name, Status(line["status"]), row.automatic_score, row.max_score))
        penalty = assess_lateness(row.student, late)[1]
        everybody[id] = GradedWork(
            row.student, row.page, gist, penalty, line["grading"], line["work"], line["work"]
        )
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

    # A row for one member of a group reached them all, so these people have their submission's id.
    rows = [row for file in records.kept("overrides") for row in read_overrides(file, run.max_score).rows]
    file_overrides(records, everybody, assign_overrides(rows, enrolment.people)[0], seen={})
    written = [id for id in lines if id in everybody]
    for id in written:
        (line, row, _), graded = lines[id], everybody[id]
        terms = records.terms(graded)
        was_overridden = any(each.kind == "override" for each in row.adjustments)
        if was_overridden and adjust(graded.gist, terms).score != row.score:
            # The kept file no longer gives the scores that it gave. The next batch asks for it again.
            records.run = replace(records.run, kept=kept | {"overrides": (KeptFile("overrides.csv", ""),)})
            is_whole = False
        entry = entry_for(graded, terms, row, graded.gist, tuple(line["checksums"]))
        # A page that shows a note for staff is out of date.
        records.ledger.record(replace(entry, terms="") if any(d.note for d in terms.decisions) else entry)
    records.ledger.finish(written)
    save_run(database, records.key, records.run)
    return records, is_whole


def _automatic(folder: Path, line: dict[str, Any], row: ClassRow) -> Result | None:
    """The line has the status, and the number of notes, from before the adjustments.

    None if the result's file is lost. The next batch then grades the work again.
    """
    try:
        result = from_data(
            json.loads((folder / result_of(row.page)).read_bytes(), object_hook=with_note_kinds)
        )
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return None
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
