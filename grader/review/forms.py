"""From what a marker typed to decisions. Each function raises ValueError with a message for them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from grader.model.result import Location, Result
from grader.model.submission import code_at
from grader.results.decision_rows import read_points
from grader.results.decisions import SLIPS, Decision
from grader.results.lateness import read_days, read_due, require_zone
from grader.results.marks import mark_for
from grader.review import comments
from grader.review.corrections import CorrectedWork, confirm_without, find_undue
from grader.review.desk import Change, Desk, Seat

Form = Mapping[str, str]
MOST_CHARACTERS = 5000


def text_of(form: Form, name: str = "text") -> str:
    text = form.get(name, "").replace("\r\n", "\n").strip()
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"That is over the limit of {MOST_CHARACTERS:,} characters.")
    return text


def decide(desk: Desk, seat: Seat, action: str, form: Form) -> Change:
    change = _ACTIONS[action](desk, seat, form)
    return Change([seat.about(each) for each in change.decisions], change.withdraws)


def typed_comment(desk: Desk, form: Form) -> Decision:
    text, typed = text_of(form), text_of(form, "points")
    if not text:
        raise ValueError("Write the comment first. The student sees it.")
    amount = read_points(typed, desk.records.run.max_score) if typed else None
    return Decision("", "comment", amount or None, text)


def chosen_phrase(desk: Desk, form: Form, students: Sequence[str]) -> Decision:
    """The reusable comment whose button was pressed, or else the one that was typed for these students."""
    log = desk.records.log
    if not (key := form.get("phrase")):
        return comments.phrase_for(log, typed_comment(desk, form), students)
    if key not in log.phrases:
        raise ValueError("That reusable comment has been deleted.")
    return log.phrases[key]


def _confirm(desk: Desk, seat: Seat, form: Form) -> Change:
    _require_a_score(seat.result)
    return confirm_without(find_undue(desk, seat) if form.get("withdraw") else [])


def _withdraw(desk: Desk, seat: Seat, form: Form) -> Change:
    number = int(form["number"])
    if all(each.number != number for each in seat.terms.decisions):
        raise ValueError("This student has no such decision.")
    return Change(withdraws=[number])


def _score(desk: Desk, seat: Seat, form: Form) -> Change:
    """``80`` sets the score, ``+5`` and ``-5`` change it, and ``EX`` excuses."""
    typed, reason, copy = text_of(form, "points"), text_of(form), form.get("copy", "")
    if typed.casefold() in ("ex", "excused"):
        return Change([Decision("", "excuse", None, reason)])
    amount = read_points(typed, seat.result.max_score)
    if not typed.startswith(("+", "-", "\N{MINUS SIGN}")):
        return Change([Decision("", "score", amount, reason, copy)])
    _require_a_score(seat.result)
    if not amount:
        return Change([Decision("", "confirm", None, reason)])
    faults = CorrectedWork(desk, seat).faults_mended(copy) if copy else ()
    return Change([Decision("", "change", amount, reason, copy, faults=faults)])


def _slips(desk: Desk, seat: Seat, form: Form) -> Change:
    if not (gain := CorrectedWork(desk, seat).offer_for_slips()):
        raise ValueError("There is no slip left to forgive.")
    return Change([Decision("", "change", gain, "Graded as if the slip were mended", SLIPS)])


def _marks(desk: Desk, seat: Seat, form: Form) -> Change:
    marks = []
    for criterion in seat.terms.criteria:
        if typed := text_of(form, f"mark-{criterion.name}"):
            mark, old = mark_for(criterion, typed), seat.ruling.undisputed_mark(criterion, seat.stale)
            # A mark that is saved again keeps its marker's name, unless there is a doubt about it to settle.
            if old is None or old.amount != mark.amount:
                marks.append(mark)
    if not marks:
        raise ValueError("No mark has changed.")
    return Change(marks)


def _comment(desk: Desk, seat: Seat, form: Form) -> Change:
    phrase = None
    if form.get("phrase") or form.get("reusable"):
        phrase = chosen_phrase(desk, form, [seat.student.id])
    comment = comments.use_of(phrase) if phrase else typed_comment(desk, form)
    if form.get("line"):
        location = Location(text_of(form, "file"), int(form["line"]), int(form.get("cell") or 0) or None)
        submission = desk.records.submission(seat.graded)
        code = code_at(submission.sources if submission else (), location)
        comment = replace(comment, location=location, code=code)
    change = comments.give(phrase, [(seat, comment)])
    if not change.decisions:
        raise ValueError("This student has that comment already.")
    return change


def _extension(desk: Desk, seat: Seat, form: Form) -> Change:
    typed, reason = text_of(form, "until"), text_of(form)
    if "-" in typed[1:]:
        due = read_due(typed).isoformat()
        require_zone(seat.student.submitted, due, desk.records.run.late)
        return Change([Decision("", "due", None, reason, due)])
    return Change([Decision("", "days_late", read_days(typed), reason)])


def _require_a_score(result: Result) -> None:
    if result.score is None:
        raise ValueError("There is no score to confirm or to change. Set one, without a sign.")


_ACTIONS: dict[str, Callable[[Desk, Seat, Form], Change]] = {
    "confirm": _confirm,
    "withdraw": _withdraw,
    "score": _score,
    "slips": _slips,
    "marks": _marks,
    "comment": _comment,
    "extension": _extension,
}
ACTIONS = tuple(_ACTIONS)
