"""The instructor's policy on slips: each costs a fixed number of points, or what it lost if that is less."""

from dataclasses import replace
from decimal import Decimal

from grader.errors import UsageError
from grader.model.note import Note, NoteKind
from grader.model.plan import Plan
from grader.model.result import Adjustment, Repair, Result, Status, points


def with_slip_policy(plan: Plan, cost: Decimal | float | None, repairs: bool) -> Plan:
    """``cost`` takes the place of the rubric's. Without repairs no slip is found, so none is forgiven."""
    if cost is None:
        return plan if repairs else replace(plan, repairs=False, slip_cost=None)
    if not (cost := Decimal(str(cost))).is_finite() or not 0 <= cost <= 1_000_000:
        raise UsageError(f"--slip-cost takes a number of points, 0 or more, and not {cost}.")
    if not repairs:
        raise UsageError("--slip-cost needs the search that --no-repairs turns off. Give only one of them.")
    return replace(plan, slip_cost=round(cost, 4))


def forgive_slips(result: Result, cost: Decimal | None) -> Result:
    """Give back what the slips lost beyond their cost. A mistake of logic is never forgiven."""
    if cost is None or result.score is None:
        return result
    forgiven = [repair for repair in result.slips if repair.gain > cost * len(repair.slips)]
    refunds = [
        Adjustment("slip", each.gain - cost * len(each.slips), _reason(each, cost)) for each in forgiven
    ]
    doubts = [doubt for repair in forgiven for doubt in repair.doubts]
    if any(note.kind is NoteKind.SEARCH_STOPPED for note in result.notes):
        doubts.append("A slip may have cost more than it should. A person should look.")
    return replace(
        result,
        score=result.score + sum(each.change for each in refunds),
        adjustments=(*result.adjustments, *refunds),
        status=Status.NEEDS_REVIEW if doubts else result.status,
        notes=(*(Note(NoteKind.LOST_POINTS, text) for text in doubts), *result.notes),
    )


def _reason(repair: Repair, cost: Decimal) -> str:
    count = len(repair.slips)
    where = f" in {repair.edits[0].location}" if count == 1 and repair.gain > repair.hidden_gain else ""
    who = f"A slip{where} costs" if count == 1 else f"{count} slips cost"
    return f"{who} {points(cost * count)}, not {points(repair.gain)}"
