"""``scores.csv``: a row for each submission, and one for each student who handed in nothing."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from grader.gradebooks.people import label
from grader.gradebooks.spreadsheet import CsvStyle, as_text, to_csv
from grader.model.plan import Plan
from grader.model.result import Submitter, points
from grader.reports.class_row import ClassRow

_HEADER = (
    *("id", "name", "status", "score", "max_score", "automatic_score", "late_penalty", "override", "reason"),
    *("late", "submitted", "username", "email", "members", "notes", "feedback"),
)


def scores_csv(plan: Plan, rows: Sequence[ClassRow], missing: Sequence[Submitter]) -> bytes:
    parts = list(dict.fromkeys(check.part for check in plan.checks if check.counted))
    columns = (*_HEADER, *(as_text(f"part:{part}") for part in parts), "slips_forgiven")

    def lines() -> Iterator[Sequence[str]]:
        yield columns
        for row in rows:
            cells = _student_cells(row.student) | _score_cells(row)
            cells.update(zip(columns[len(_HEADER) :], map(points, row.part_scores), strict=False))
            yield [cells.get(column, "") for column in columns]
        for student in missing:
            cells = _student_cells(student) | {"status": "missing", "max_score": points(plan.max_score)}
            yield [cells.get(column, "") for column in columns]

    data = to_csv(lines(), CsvStyle())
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
        "score": row.score,
        "max_score": row.max_score,
        "automatic_score": row.automatic_score,
        "slips_forgiven": row.forgiven or None,
        "late_penalty": abs(changes["late"].change) if "late" in changes else None,
        "override": row.score if "override" in changes else None,
    }
    return {
        "status": row.status.value,
        "reason": as_text(changes["override"].reason) if "override" in changes else "",
        "notes": as_text(" ".join(row.notes)),
        "feedback": row.page,
    } | {column: points(number) for column, number in numbers.items() if number is not None}
