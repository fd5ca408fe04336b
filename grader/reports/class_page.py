"""The whole class on one page, for staff: who needs a person, what went wrong most, and every score."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import median
from urllib.parse import quote

from grader.judge.criteria import waits_only_for_marks
from grader.model.result import Adjustment, Status, Submitter
from grader.reports.class_alerts import class_alerts
from grader.reports.class_figures import (
    BINS,
    MistakeGroup,
    PassRate,
    groups,
    match_totals,
    name_order,
    pass_rates,
    rubric_lines,
    score_bin,
)
from grader.reports.class_row import ClassRow, FailedCheck, summarise
from grader.reports.pages import assets, template

__all__ = ["ClassRow", "render_class_page", "summarise"]

PAGE_ROWS = 400
"""Rows laid out at a time. The others wait in a <template>, where they cost the browser next to nothing."""
MOST_GROUPS = 60
MOST_PARTS = 10
"""With more, a column for each would be too narrow to hold a score, so the table has none."""
_URGENCY = (Status.GRADER_ERROR, Status.NOT_GRADABLE, Status.NEEDS_REVIEW)
_MARKS = frozenset({"manual"})
"""The kinds of adjustment that everybody gets as part of their marking, and that single nobody out."""


@dataclass(frozen=True)
class _TableLine:
    """A row as the table shows it."""

    row: ClassRow
    link: str
    tags: str
    """The filters that it passes: a button with ``data-show="g3"`` shows the lines tagged g3."""
    part_scores: list[Decimal | str]
    changes: list[Adjustment]

    def check_in(self, group: MistakeGroup) -> str:
        """Where this student first shows the group's fault, which may differ from member to member."""
        return next(fault.check for fault in self.row.faults if fault.group == group.fault.group)


class _Legend:
    """Tags for what went wrong. Each one's words are in the page once, however many rows carry it."""

    def __init__(self, rates: Sequence[PassRate], shown: Sequence[MistakeGroup]) -> None:
        self._titles = {rate.id: rate.title for rate in rates}
        self._checks = {rate.id: f"c{index}" for index, rate in enumerate(rates)}
        self._groups = {each.group: f"g{index}" for index, group in enumerate(shown) for each in group.faults}
        self._faults: dict[tuple[str, str, str], str] = {}

    def tags(self, row: ClassRow) -> list[str]:
        tags = [self._checks[check] for check in row.failed]
        tags += filter(None, dict.fromkeys(self._groups.get(fault.group) for fault in row.faults))
        return tags + [self._fault_tag(fault) for fault in row.faults]

    def _fault_tag(self, fault: FailedCheck) -> str:
        words = f"they {fault.summary} {fault.summary_when_alone} {fault.label}"
        meaning = fault.check, words, self._groups.get(fault.group, "")
        return self._faults.setdefault(meaning, f"f{len(self._faults)}")

    def meanings(self) -> dict[str, dict[str, str]]:
        """For each tag: its check, the words that find it, and the filter that it answers."""
        tags = self._faults | {(check, "", tag): tag for check, tag in self._checks.items()}
        return {
            tag: {"check": check, "words": f"{check} {self._titles[check]} {words}", "filter": shown_by}
            for (check, words, shown_by), tag in tags.items()
        }


def render_class_page(
    title: str, rows: Sequence[ClassRow], missing: Sequence[Submitter] = (), notices: Sequence[str] = ()
) -> str:
    rows = sorted(rows, key=lambda row: name_order(row.student))
    rates, all_groups = pass_rates(rows), groups(rows)
    part_names = list(dict.fromkeys(rate.part for rate in rates))
    if len(part_names) > MOST_PARTS:
        part_names = []
    legend = _Legend(rates, all_groups[:MOST_GROUPS])
    lines = _lines(rows, legend, part_names)
    queue = [line for status in _URGENCY for line in lines if line.row.status is status]
    bins = Counter(map(score_bin, rows))
    scores = [row.score for row in rows if row.score is not None and score_bin(row) is not None]
    return template("class.html").render(
        assets=assets(("base.css", "class.css"), "class.js"),
        title=title,
        lines=lines,
        legend=legend.meanings(),
        namesakes=_namesakes([*(row.student for row in rows), *missing]),
        page_rows=PAGE_ROWS,
        queue=sorted(queue, key=lambda line: waits_only_for_marks(line.row.notes)),
        slipped=sorted((line for line in lines if line.row.slips), key=_most_to_gain),
        repaired=[line for line in lines if line.row.mistakes],
        missing=sorted(missing, key=name_order),
        alerts=class_alerts(rows),
        notices=notices,
        late=sum(row.student.late for row in rows),
        adjusted=sum(bool(line.changes) for line in lines),
        max_score=max((row.max_score for row in rows), default=Decimal(0)),
        scored=len(scores),
        mean=round(sum(scores, Decimal(0)) / len(scores), 1) if scores else None,
        median=round(median(scores), 2) if scores else None,
        bins=[bins[index] for index in range(BINS)],
        rates=rates,
        games=match_totals(rows),
        titles={rate.id: rate.title for rate in rates},
        part_names=part_names,
        groups=all_groups[:MOST_GROUPS],
        groups_left_out=len(all_groups[MOST_GROUPS:]),
    )


def _lines(rows: Sequence[ClassRow], legend: _Legend, part_names: Sequence[str]) -> list[_TableLine]:
    rubrics = {row.rubric for row in rows}
    parts_of = {rubric: dict.fromkeys(part for _, part, _ in rubric_lines(rubric)) for rubric in rubrics}
    lines = []
    for row in rows:
        tags = legend.tags(row)
        changes = [change for change in row.adjustments if change.kind not in _MARKS]
        flags = {
            f"b{score_bin(row)}": score_bin(row) is not None,
            "review": not row.status.is_settled,
            "slip": row.slips,
            "late": row.student.late,
            "adjusted": changes,
        }
        tags += (tag for tag, holds in flags.items() if holds)
        scores = dict(zip(parts_of[row.rubric], row.part_scores, strict=False))
        # Quoting the colon too means that no file name can be taken for a scheme.
        link = quote(row.page, errors="surrogateescape")
        part_scores = [scores.get(name, "") for name in part_names]
        lines.append(_TableLine(row, link, " ".join(tags), part_scores, changes))
    return lines


def _most_to_gain(line: _TableLine) -> Decimal:
    return -sum((repair.gain for repair in line.row.slips), Decimal(0))


def _namesakes(students: Sequence[Submitter]) -> set[str]:
    """The names that it takes an id to tell apart."""
    read_as = {student.name: " ".join(name_order(student)[0].split()) for student in students}
    counts = Counter(read_as[student.name] for student in students)
    return {name for name, reading in read_as.items() if name and counts[reading] > 1}
