"""One student's decisions as their page lists them, each with whether it still counts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.model.submission import Source, place_today
from grader.results.adjustments import as_comment
from grader.results.decisions import Decision
from grader.review.desk import Desk, Seat


@dataclass(frozen=True)
class ListedDecision:
    decision: Decision
    lapsed: str
    """Why it counts for nothing, if that is so."""
    remarks: Sequence[str] = ()
    is_withdrawn: bool = False


def list_decisions(
    desk: Desk, seat: Seat, sources: Sequence[Source], with_undone: bool = False
) -> list[ListedDecision]:
    """The latest first."""
    log = desk.records.log
    listed = [
        ListedDecision(each, _lapsed(each, seat), list(_remarks(each, seat, sources)))
        for each in seat.terms.decisions
    ]
    for each in log.history(seat.student.id):
        if (ender := log.ended_by(each)) and (with_undone or ender.undoes is None):
            listed.append(ListedDecision(each, f"withdrawn by {ender.who}", is_withdrawn=True))
    return sorted(listed, key=lambda each: -each.decision.number)


def _lapsed(decision: Decision, seat: Seat) -> str:
    ruling = seat.ruling
    if decision.kind == "note":
        return ""
    if decision.kind == "mark" and decision in ruling.marks.get(decision.subject, [])[1:]:
        holding = ruling.marks[decision.subject][0]
        return f"{holding.who} gave {holding.summary} first"
    if decision.kind == "mark" and all(each.name != decision.subject for each in seat.terms.criteria):
        return "the rubric has no such criterion now"
    if decision not in ruling.in_force(seat.terms.criteria):
        return "replaced by another decision"
    if decision.kind == "version" and decision.basis and decision.basis.work != seat.graded.files:
        return "other work has been handed in"
    if ruling.excusal and decision.kind in ("change", "mark", "days_late", "due"):
        return "the student is excused"
    if ruling.final and decision.kind in ("mark", "days_late", "due"):
        return "a set score leaves it out"
    return ""


def _remarks(decision: Decision, seat: Seat, sources: Sequence[Source]) -> Iterator[str]:
    if decision in seat.stale:
        yield f"Needs confirming: {seat.stale[decision]}."
    if decision.kind != "comment":
        return
    if decision.amount and seat.ruling.excusal:
        yield "Its points do not count: the student is excused."
    elif decision.amount and decision not in seat.ruling.changes:
        yield "Its points do not count: a score was set since."
    comment = as_comment(decision, seat.terms.works)
    if comment.location and not place_today(sources, comment):
        yield f"That line has changed since.{f' It was: {comment.code}' if comment.code else ''}"
