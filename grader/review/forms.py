"""From what a marker typed to decisions. Each function raises ValueError with a message for them."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from grader.model.result import Location, Result
from grader.results.decision_rows import read_points
from grader.results.decisions import Decision
from grader.results.lateness import read_days, read_due, require_zone
from grader.results.marks import mark_for
from grader.results.ruling import Ruling
from grader.review.desk import Desk, Seat

Form = Mapping[str, str]
MOST_CHARACTERS = 5000


def text_of(form: Form, name: str = "text") -> str:
    text = form.get(name, "").replace("\r\n", "\n").strip()
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"That is over the limit of {MOST_CHARACTERS:,} characters.")
    return text


def decide(desk: Desk, seat: Seat, action: str, form: Form) -> list[Decision]:
    return about(seat, _ACTIONS[action](desk, seat, form))


def about(seat: Seat, decisions: Sequence[Decision]) -> list[Decision]:
    """Tie them to the student, and to the work and the score that are on the screen."""
    basis = seat.basis
    return [
        each if each.kind == "phrase" else replace(each, student=seat.student.id, basis=basis)
        for each in decisions
    ]


def worth(seat: Seat, gain: Decimal) -> Decimal:
    """What mended work would still add, given its ``gain`` in the checks."""
    basis, ruling = seat.basis, Ruling.of(seat.terms.decisions)
    if ruling.final:
        return Decimal(0)
    # A late penalty that had nothing to take has its part now.
    before = (basis.score or 0) + basis.marks - round(basis.maximum * basis.late / 100, 2)
    whole = max(before + gain, Decimal(0)) - max(before, Decimal(0))
    given = sum(each.amount or 0 for each in ruling.changes if each.kind == "change" and each.subject)
    return max(whole - given, min(whole, Decimal(0)))


def slips_worth(seat: Seat) -> Decimal:
    """What mending every slip would still add."""
    automatic = seat.automatic
    if automatic.score is None:
        return Decimal(0)
    mended = automatic.score + sum(repair.gain for repair in automatic.slips)
    return worth(seat, mended - (seat.basis.score or 0))


def phrase(desk: Desk, form: Form, key: str | None = None) -> Decision:
    """The reusable comment with these words and points. It is new unless there is one already."""
    text, amount = text_of(form), _optional_points(form, desk.records.run.max_score)
    if not text:
        raise ValueError("Write the comment first. The student sees it.")
    same = (each for each in desk.records.log.phrases.values() if (each.text, each.amount) == (text, amount))
    return (key is None and next(same, None)) or Decision("", "phrase", amount, text, key or uuid.uuid4().hex)


def use_of(phrase: Decision, location: Location | None = None) -> Decision:
    return Decision("", "comment", phrase.amount, phrase.text, phrase.subject, location)


def has_used(seat: Seat, phrase: Decision) -> bool:
    return any(each.subject == phrase.subject for each in seat.terms.decisions)


def _confirm(desk: Desk, seat: Seat, form: Form) -> list[Decision]:
    _require_a_score(seat.result)
    return [Decision("", "confirm")]


def _score(desk: Desk, seat: Seat, form: Form) -> list[Decision]:
    """``80`` sets the score, ``+5`` and ``-5`` change it, and ``EX`` excuses."""
    typed, reason = text_of(form, "points"), text_of(form)
    if typed.casefold() in ("ex", "excused"):
        return [Decision("", "excuse", None, reason)]
    amount = read_points(typed, seat.result.max_score)
    if not typed.startswith(("+", "-", "\N{MINUS SIGN}")):
        return [Decision("", "score", amount, reason)]
    _require_a_score(seat.result)
    return (
        [Decision("", "change", amount, reason, form.get("copy", ""))]
        if amount
        else [Decision("", "confirm", None, reason)]
    )


def _slips(desk: Desk, seat: Seat, form: Form) -> list[Decision]:
    if not (gain := slips_worth(seat)):
        raise ValueError("There is no slip left to forgive.")
    return [Decision("", "change", gain, "Graded as if the slip were mended", "slips")]


def _marks(desk: Desk, seat: Seat, form: Form) -> list[Decision]:
    ruling, marks = Ruling.of(seat.terms.decisions), []
    for criterion in seat.terms.criteria:
        if typed := text_of(form, f"mark-{criterion.name}"):
            mark, old = mark_for(criterion, typed), ruling.mark(criterion)
            # A mark that is saved again keeps its marker's name, unless there is a doubt for it to settle.
            if old is None or old.amount != mark.amount or seat.is_doubtful:
                marks.append(mark)
    if not marks:
        raise ValueError("No mark has changed.")
    return marks


def _comment(desk: Desk, seat: Seat, form: Form) -> list[Decision]:
    location = None
    if form.get("line"):
        location = Location(text_of(form, "file"), int(form["line"]), int(form.get("cell") or 0) or None)
    if key := form.get("phrase"):
        if not (chosen := desk.records.log.phrases.get(key)):
            raise ValueError("That reusable comment has been undone.")
    else:
        chosen = phrase(desk, form)
        if not form.get("reusable"):
            return [Decision("", "comment", chosen.amount, chosen.text, location=location)]
    if has_used(seat, chosen):
        raise ValueError("This student has that comment already.")
    return [*[chosen] * (not chosen.number), use_of(chosen, location)]


def _extension(desk: Desk, seat: Seat, form: Form) -> list[Decision]:
    typed, reason = text_of(form, "until"), text_of(form)
    if "-" in typed[1:]:
        due = read_due(typed).isoformat()
        require_zone(seat.student.submitted, due, desk.records.run.late)
        return [Decision("", "due", None, reason, due)]
    return [Decision("", "days_late", read_days(typed), reason)]


def _optional_points(form: Form, maximum: Decimal) -> Decimal | None:
    typed = text_of(form, "points")
    return (read_points(typed, maximum) or None) if typed else None


def _require_a_score(result: Result) -> None:
    if result.score is None:
        raise ValueError("There is no score to confirm or to change. Set one, without a sign.")


_ACTIONS: dict[str, Callable[[Desk, Seat, Form], list[Decision]]] = {
    "confirm": _confirm,
    "score": _score,
    "slips": _slips,
    "marks": _marks,
    "comment": _comment,
    "extension": _extension,
}
ACTIONS = tuple(_ACTIONS)
