"""The little that the class page needs from each result, so that a batch need not hold them all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from grader.model.note import Note
from grader.model.result import (
    FALLS_SHORT,
    Adjustment,
    CheckResult,
    Comment,
    Repair,
    Result,
    Status,
    Submitter,
    Tally,
    Verdict,
    label_of,
)
from grader.model.text import one_line
from grader.reports.totals import parts

# Each completes "41 students ...".
_ALIKE = {Verdict.WRONG: "give the same wrong answers", Verdict.CRASHED: "crash in the same way"}
_BY_VERDICT = {
    Verdict.WRONG: "give wrong answers",
    Verdict.CRASHED: "have code that crashes",
    Verdict.UNWRITTEN: "have not written this yet",
    Verdict.TIMEOUT: "run out of time",
    Verdict.MEMORY: "run out of memory",
    Verdict.OUTPUT: "print too much",
    Verdict.SKIPPED: "could not be checked",
}
# How a key starts. Keys are stored, and never shown.
_MISTAKE, _BEHAVIOUR = "mistake", "behaviour"


@dataclass(frozen=True)
class FailedCheck:
    """A check that failed in its own right, and not as a result of an earlier failure."""

    check: str
    key: str
    summary: str
    verdict: Verdict
    named: bool = False
    message: str = ""
    call: str = ""
    expected: str = ""
    actual: str = ""
    cause: str | None = None
    function: str = ""
    extra: bool = False
    falls_short: bool = False
    never_ends: bool = False
    followers: tuple[str, ...] = ()
    """The other checks that the same fault fails."""

    @property
    def label(self) -> str:
        return self.cause or label_of(self.verdict, self.falls_short, self.never_ends)

    @property
    def group(self) -> tuple[str, str]:
        """A syntax error, a slip or unwritten code has nothing to do with the check that it fails."""
        return "" if self.cause or self.verdict is Verdict.UNWRITTEN else self.check, self.key

    @property
    def has_answers(self) -> bool:
        """Whether the key stands for what was answered, and not only for how the check failed."""
        return self.key.partition(" ")[0] in (_MISTAKE, _BEHAVIOUR)

    @property
    def summary_when_alone(self) -> str:
        """For a group of one, which cannot go wrong "in the same way". It completes "they ..."."""
        is_alike = self.has_answers and not self.named
        return _BY_VERDICT[self.verdict] if is_alike else self.summary


@dataclass(frozen=True)
class ClassRow:
    student: Submitter
    page: str
    """The path of the student's feedback, from the class page's folder."""
    status: Status
    score: Decimal | None
    automatic_score: Decimal | None
    max_score: Decimal
    rubric: str = ""
    """A line for each check: id, part and title between tabs. As one string it keeps a big class small."""
    part_scores: tuple[Decimal, ...] = ()
    failed: tuple[str, ...] = ()
    faults: tuple[FailedCheck, ...] = ()
    """The slips, and what is wrong with the work once those are mended."""
    adjustments: tuple[Adjustment, ...] = ()
    notes: tuple[Note, ...] = ()
    """Kept only where they say why a person should look."""
    slips: tuple[Repair, ...] = ()
    mistakes: tuple[Repair, ...] = ()
    """The repairs of logic."""
    marks: tuple[Decimal | None, ...] = ()
    """For each criterion that is marked by hand."""
    comments: tuple[Comment, ...] = ()
    extra_credit: Decimal = Decimal(0)
    tallies: Mapping[str, Tally] = field(default_factory=dict)
    """By the id of each match that was played."""

    @property
    def mended_score(self) -> Decimal | None:
        """What the checks and the marks by hand give once the slips are mended."""
        gain = sum(repair.gain for repair in self.slips) + sum(filter(None, self.marks))
        return None if self.automatic_score is None else self.automatic_score + gain

    @property
    def forgiven(self) -> Decimal:
        return sum((each.change for each in self.adjustments if each.kind == "slip"), Decimal(0))

    @property
    def checked(self) -> bool:
        """Whether the checks ran, and so say something about the student's understanding."""
        return bool(self.rubric)


def summarise(result: Result, page: str) -> ClassRow:
    checks = () if result.status is Status.NOT_GRADABLE else result.checks
    failed = [check for check in checks if not check.passed]
    faults = failed
    if result.still_failing is not None:
        slips = [check for check in failed if check.cause]
        faults = [*slips, *(check for check in result.still_failing if check not in slips)]
    return ClassRow(
        student=result.student or Submitter("", page),
        page=page,
        status=result.status,
        score=result.score,
        automatic_score=result.automatic_score,
        max_score=result.max_score,
        rubric="\n".join(
            "\t".join(map(one_line, (check.id, check.part, check.full_title))) for check in checks
        ),
        part_scores=tuple(part.score for part in parts(result)) if checks else (),
        failed=tuple(one_line(check.id) for check in failed),
        faults=tuple(_fault(check, faults) for check in faults if check.failed and not check.follows),
        adjustments=result.adjustments,
        notes=()
        if result.status.is_settled
        else tuple(Note(note.kind, one_line(note, 1000)) for note in result.notes),
        slips=result.slips,
        mistakes=tuple(repair for repair in result.repairs if repair.kind == "logic"),
        marks=tuple(criterion.score for criterion in result.criteria),
        comments=result.comments,
        extra_credit=result.extra_credit,
        tallies={one_line(check.id): check.tally for check in checks if check.tally},
    )


def _fault(check: CheckResult, failed: Sequence[CheckResult]) -> FailedCheck:
    if check.cause:
        return FailedCheck(
            one_line(check.id), check.cause, f"have a {check.cause}", check.verdict, cause=check.cause
        )
    if check.misconception:
        key, summary = f"{_MISTAKE} {check.misconception.id}", check.misconception.summary
    elif check.falls_short:
        key, summary = "falls short", f"are {FALLS_SHORT}"
    elif check.never_ends:
        key, summary = "never ends", "have a loop that never ends"
    elif check.behaviour:
        key, summary = (
            f"{_BEHAVIOUR} {check.behaviour}",
            _ALIKE.get(check.verdict, _BY_VERDICT[check.verdict]),
        )
    else:
        key, summary = f"verdict {check.verdict.value}", _BY_VERDICT[check.verdict]
    example = check.counterexample
    return FailedCheck(
        one_line(check.id),
        key,
        summary,
        check.verdict,
        named=check.misconception is not None,
        message=one_line(check.message[:1000].replace("\n", " "), 400),
        call=example.call[:1500] if example else "",
        expected=one_line(example.expected, 200) if example else "",
        actual=one_line(example.actual, 200) if example else "",
        function=check.function,
        extra=check.extra,
        falls_short=check.falls_short,
        never_ends=check.never_ends,
        followers=tuple(one_line(each.id) for each in failed if each.follows == check.id),
    )
