"""The tables of a results folder: every score, and every decision."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from grader.model.result import Result, Status, Submitter, points
from grader.reports.class_row import ClassRow
from grader.results.decision_log import DecisionLog
from grader.results.run_record import RunRecord
from grader.sites.gradebooks.people import label
from grader.sites.gradebooks.spreadsheet import CsvStyle, as_text, to_csv

_HEADER = (
    *("id", "name", "status", "score", "max_score", "automatic_score", "late_penalty", "override", "reason"),
    *("late", "submitted", "username", "email", "members", "notes", "feedback"),
)


def scores_csv(run: RunRecord, rows: Sequence[ClassRow], missing: Sequence[Submitter]) -> bytes:
    """A row for each submission, and one for each student who handed in nothing."""
    marks = [f"manual:{criterion.name}" for criterion in run.criteria]
    columns = (*_HEADER, *(f"part:{part}" for part in run.parts), "slips_forgiven", *marks, "comments")
    present = {row.student.id for row in rows}
    apart = {(each.group, each.listed_as) for each in run.members if each.student.id in present}

    def lines() -> Iterator[Sequence[str]]:
        yield columns
        for row in rows:
            # A member who has a row of their own does not get the group's score.
            members = tuple(each for each in row.student.members if (row.student.id, each.id) not in apart)
            cells = _student_cells(replace(row.student, members=members)) | _score_cells(row)
            cells.update(zip(columns[len(_HEADER) :], map(points, row.part_scores), strict=False))
            cells |= {
                name: points(mark) for name, mark in zip(marks, row.marks, strict=False) if mark is not None
            }
            yield [cells.get(column, "") for column in columns]
        for student in missing:
            cells = _student_cells(student) | {"status": "missing", "max_score": points(run.max_score)}
            yield [cells.get(column, "") for column in columns]

    return table_csv(lines())


def decisions_csv(log: DecisionLog, names: Mapping[str, str]) -> bytes:
    columns = ("when", "who", "id", "name", "decision", "why", "withdrawn", "withdrawn_by", "note")
    lines: list[Sequence[str]] = [(*columns, "score_before", "score_after")]
    for action in log.actions.values():
        for each in action.decisions:
            ender = log.ended_by(each)
            start = (each.when, each.who, each.student, names.get(each.student, ""), each.summary, each.text)
            ending = (ender.when, ender.who) if ender else ("", "")
            scores = action.scores.get(each.student, ("", ""))
            lines.append([as_text(cell) for cell in (*start, *ending, each.note, *scores)])
    return table_csv(lines)


def score_text(row: ClassRow | Result) -> str:
    return "EX" if row.status is Status.EXCUSED else "" if row.score is None else points(row.score)


def table_csv(lines: Iterable[Sequence[str]]) -> bytes:
    data = to_csv(lines, CsvStyle())
    # Excel reads a file without the mark in the system's old code page. Plain ASCII does without it.
    return data if data.isascii() else "\ufeff".encode() + data


def _student_cells(student: Submitter) -> dict[str, str]:
    cells = {
        "id": student.id,
        "name": student.name,
        "late": "yes" if student.late else "",
        "submitted": student.submitted,
        "username": student.username,
        "email": student.email,
        "members": "; ".join(label(member.name, member.id) for member in student.members),
    }
    return {column: as_text(text) for column, text in cells.items() if text}


def _score_cells(row: ClassRow) -> dict[str, str]:
    changes = {adjustment.kind: adjustment for adjustment in row.adjustments}
    numbers: dict[str, Decimal | None] = {
        "max_score": row.max_score,
        "automatic_score": row.automatic_score,
        "slips_forgiven": row.forgiven or None,
        "late_penalty": abs(changes["late"].change) if "late" in changes else None,
        "override": row.score if "override" in changes else None,
    }
    return {
        "status": row.status.value,
        "score": score_text(row),
        "reason": as_text(
            "; ".join(each.reason for each in row.adjustments if each.kind == "override" and each.reason)
        ),
        "comments": as_text(
            " | ".join(f"{c.location}: {c.text}" if c.location else c.text for c in row.comments)
        ),
        "notes": as_text(" ".join(row.notes)),
        "feedback": row.page,
    } | {column: points(number) for column, number in numbers.items() if number is not None}
