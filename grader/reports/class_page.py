"""The whole class on one page, for staff: who needs a person, what went wrong most, and every score."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import median
from urllib.parse import quote

from grader.model.result import Status, Submitter
from grader.reports.class_alerts import class_alerts
from grader.reports.class_figures import (
    BINS,
    MistakeGroup,
    PassRate,
    groups,
    pass_rates,
    rubric_lines,
    score_bin,
)
from grader.reports.class_row import ClassRow, summarise
from grader.reports.pages import assets, template

__all__ = ["ClassRow", "render_class_page", "summarise"]

PAGE_ROWS = 400
"""Rows laid out at a time. The others wait in a <template>, where they cost the browser next to nothing."""
MOST_GROUPS = 60
_URGENCY = (Status.GRADER_ERROR, Status.NOT_GRADABLE, Status.NEEDS_REVIEW)


@dataclass(frozen=True)
class _TableLine:
    """A row as the table shows it."""

    row: ClassRow
    link: str
    tags: str
    """The filters that it passes: a button with ``data-show="g3"`` shows the lines tagged g3."""
    part_scores: list[Decimal | str]


def render_class_page(
    title: str, rows: Sequence[ClassRow], missing: Sequence[Submitter] = (), notices: Sequence[str] = ()
) -> str:
    rows = sorted(rows, key=lambda row: _by_name(row.student))
    rates, all_groups = pass_rates(rows), groups(rows)
    part_names = list(dict.fromkeys(rate.part for rate in rates))
    lines = _lines(rows, rates, all_groups[:MOST_GROUPS], part_names)
    bins = Counter(map(score_bin, rows))
    scores = [row.score for row in rows if row.score is not None and score_bin(row) is not None]
    return template("class.html").render(
        assets=assets(("base.css", "class.css"), "class.js"),
        title=title,
        lines=lines,
        page_rows=PAGE_ROWS,
        queue=[line for status in _URGENCY for line in lines if line.row.status is status],
        slipped=sorted((line for line in lines if line.row.slips), key=_most_to_gain),
        repaired=[line for line in lines if line.row.mistakes],
        missing=sorted(missing, key=_by_name),
        alerts=class_alerts(rows),
        notices=notices,
        late=sum(row.student.late for row in rows),
        adjusted=sum(bool(row.adjustments) for row in rows),
        max_score=max((row.max_score for row in rows), default=Decimal(0)),
        scored=len(scores),
        mean=round(sum(scores, Decimal(0)) / len(scores), 1) if scores else None,
        median=round(median(scores), 2) if scores else None,
        bins=[bins[index] for index in range(BINS)],
        rates=rates,
        titles={rate.id: rate.title for rate in rates},
        part_names=part_names,
        groups=all_groups[:MOST_GROUPS],
        groups_left_out=len(all_groups[MOST_GROUPS:]),
    )


def _lines(
    rows: Sequence[ClassRow],
    rates: Sequence[PassRate],
    shown: Sequence[MistakeGroup],
    part_names: Sequence[str],
) -> list[_TableLine]:
    check_tags = {rate.id: f"c{index}" for index, rate in enumerate(rates)}
    group_tags = {group.fault.group: f"g{index}" for index, group in enumerate(shown)}
    rubrics = {row.rubric for row in rows}
    parts_of = {rubric: dict.fromkeys(part for _, part, _ in rubric_lines(rubric)) for rubric in rubrics}
    lines = []
    for row in rows:
        tags = [check_tags[check] for check in row.failed]
        tags += filter(None, (group_tags.get(fault.group) for fault in row.faults))
        flags = {
            f"b{score_bin(row)}": score_bin(row) is not None,
            "review": row.status is not Status.GRADED,
            "slip": row.slips,
            "late": row.student.late,
            "adjusted": row.adjustments,
        }
        tags += (tag for tag, holds in flags.items() if holds)
        scores = dict(zip(parts_of[row.rubric], row.part_scores, strict=False))
        # Quoting the colon too means that no file name can be taken for a scheme.
        link = quote(row.page, errors="surrogateescape")
        lines.append(_TableLine(row, link, " ".join(tags), [scores.get(name, "") for name in part_names]))
    return lines


def _most_to_gain(line: _TableLine) -> Decimal:
    return -sum((repair.gain for repair in line.row.slips), Decimal(0))


def _by_name(student: Submitter) -> tuple[str, str]:
    return unicodedata.normalize("NFKD", student.name).casefold(), student.id
