"""The desk's pages of reusable comments, and of the groups who went wrong in the same way."""

from collections import Counter
from dataclasses import dataclass, replace

from flask import Blueprint, Response, request

from grader.cache import digest
from grader.intake.names import listed
from grader.model.result import Verdict
from grader.reports.class_figures import groups, rubric_lines
from grader.reports.class_row import FailedCheck
from grader.results.decisions import SLIPS, Decision
from grader.review import comments, forms
from grader.review.context import link, page, saved, the_desk
from grader.review.corrections import points_for
from grader.review.desk import Change, Outdated, Seat

routes = Blueprint("comments", __name__)

_MOST_GROUPS = 60


@dataclass(frozen=True)
class FaultGroup:
    key: str
    faults: tuple[FailedCheck, ...]
    seats: list[Seat]

    @property
    def fault(self) -> FailedCheck:
        return self.faults[0]

    @property
    def headline(self) -> str:
        fault, size = self.fault, len(self.seats)
        summary = fault.summary if size > 1 else fault.summary_when_alone
        if function := _unwritten_function(fault):
            summary = f"have not written {function} yet"
        return f"{size:,} students {summary}" if size > 1 else f"One student: they {summary}"

    @property
    def title(self) -> str:
        """Of the check that they fail, if the fault belongs to one."""
        if not self.fault.group[0]:
            return ""
        lines = rubric_lines(the_desk().row(self.seats[0]).rubric)
        title = next((title for check, _, title in lines if check == self.fault.check), self.fault.check)
        more = len(self.faults) - 1
        return f"{title}, and {more} more check{'s' if more > 1 else ''}" if more else title

    def faults_of(self, seat: Seat) -> tuple[str, ...]:
        """What puts this student in the group."""
        row = the_desk().row(seat)
        if self.fault.cause and row.slips:
            return (SLIPS,)
        keys = set(map(_key, self.faults))
        own = (fault for fault in row.faults if _key(fault) in keys)
        return tuple(check for fault in own for check in (fault.check, *fault.followers))

    def given(self) -> list[tuple[Decision, int]]:
        """The reusable comments that any of them has, each with how many do."""
        phrases = the_desk().records.log.phrases
        keys = Counter(each.subject for seat in self.seats for each in seat.terms.decisions)
        return [(phrases[key], count) for key, count in keys.most_common() if key in phrases]

    def stamp(self, given: list[tuple[Decision, int]]) -> str:
        members = (f"{seat.student.id} {seat.graded.files} {seat.automatic.score}" for seat in self.seats)
        return digest((*members, *sorted(str(phrase.number) for phrase, _ in given)))


@routes.get("/groups")
def show_groups() -> str:
    with the_desk().reading():
        found, start = _groups(), max(request.args.get("start", 0, int), 0)
        end = start + _MOST_GROUPS
        return page("groups.html", groups=found[start:end], end=end, more=len(found[end:]))


@routes.get("/groups/<key>")
def show_group(key: str) -> str:
    desk = the_desk()
    with desk.reading():
        log = desk.records.log
        withdrawn = [(phrase, comments.withdrawals(log, phrase)) for phrase in log.phrases.values()]
        return page("group.html", group=_group(key), withdrawn=withdrawn)


@routes.post("/groups/<key>")
def comment_on_group(key: str) -> Response:
    desk = the_desk()
    with desk.writing():
        group = _group(key)
        if group.stamp(group.given()) != request.form["stamp"]:
            raise Outdated(
                "Not saved. A batch or a marker has changed this group or its comments. Look again."
            )
        faults = {seat.student.id: group.faults_of(seat) for seat in group.seats}
        paid = {seat.student.id for seat in group.seats if _has_correction_for(seat, faults[seat.student.id])}
        phrase = forms.chosen_phrase(desk, request.form, [id for id in faults if id not in paid])
        withdrawn = comments.withdrawals(desk.records.log, phrase).keys() & faults.keys()
        paid = paid if (phrase.amount or 0) > 0 else set()
        uses = [
            (seat, replace(comments.use_of(phrase), faults=faults[seat.student.id]))
            for seat in group.seats
            if seat.student.id not in withdrawn and seat.student.id not in paid
        ]
        remarks = []
        if withdrawn:
            remarks.append(f"It was withdrawn from {_names(withdrawn)}, and stays so.")
        if paid:
            remarks.append(f"Left out, as a repair or a copy has given those points back: {_names(paid)}.")
        change, left_out = comments.give(phrase, uses), " ".join(remarks)
        if not change.decisions or not uses:
            raise ValueError(f"Nobody here lacks that comment. {left_out}".strip())
        return saved(desk.act(change), more=left_out)


@routes.get("/comments")
def show_phrases() -> str:
    desk = the_desk()
    with desk.reading():
        log = desk.records.log
        return page(
            "phrases.html",
            phrases=[(each, log.standing_uses(each)) for each in log.phrases.values()],
            stamp_of=_stamp,
        )


@routes.get("/comments/<key>")
def show_phrase(key: str) -> str:
    desk = the_desk()
    with desk.reading():
        log, phrase = desk.records.log, _phrase(key)
        uses = log.standing_uses(phrase)
        return page(
            "phrase.html",
            phrase=phrase,
            uses=uses,
            withdrawn=comments.withdrawals(log, phrase),
            stamp_of=_stamp,
        )


@routes.post("/comments")
def add_phrase() -> Response:
    desk = the_desk()
    with desk.writing():
        phrase = forms.chosen_phrase(desk, request.form, ())
        if phrase.number:
            raise ValueError("There is such a comment already.")
        return saved(desk.act(Change([phrase])))


@routes.post("/comments/<key>")
def change_phrase(key: str) -> Response:
    desk = the_desk()
    with desk.writing():
        log, old = desk.records.log, _phrase(key)
        if _stamp(old, log.standing_uses(old)) != request.form["stamp"]:
            raise Outdated(
                "Not saved. Another marker has changed or given this comment meanwhile. Look again."
            )
        if "delete" in request.form:
            return saved(desk.act(comments.delete(log, old)), link(".show_phrases"))
        new = comments.as_phrase(forms.typed_comment(desk, request.form), key)
        if (new.text, new.amount) == (old.text, old.amount):
            raise ValueError("Nothing has changed.")
        return saved(desk.act(Change([new])))


@routes.post("/comments/<key>/withdraw")
def withdraw(key: str) -> Response:
    desk, number = the_desk(), int(request.form["number"])
    with desk.writing():
        if all(use.number != number for use in desk.records.log.standing_uses(_phrase(key))):
            raise Outdated("That student no longer has this comment.")
        return saved(desk.act(Change(withdraws=[number])))


def _groups() -> list[FaultGroup]:
    desk = the_desk()
    seats = desk.submissions()
    return [
        FaultGroup(digest(_key(group.fault)), group.faults, [seats[at] for at in group.members])
        for group in groups([desk.row(seat) for seat in seats], _key)
    ]


def _group(key: str) -> FaultGroup:
    for group in _groups():
        if group.key == key:
            return group
    raise Outdated("Nobody is in this group any more.")


def _key(fault: FailedCheck) -> tuple[str, ...]:
    """The class page has one group for all unwritten work. Points must go by the function."""
    return (*fault.group, _unwritten_function(fault))


def _unwritten_function(fault: FailedCheck) -> str:
    if fault.verdict is not Verdict.UNWRITTEN or fault.cause:
        return ""
    return fault.function or fault.check


def _has_correction_for(seat: Seat, faults: tuple[str, ...]) -> bool:
    return any(each.kind == "change" for each in points_for(seat, faults))


def _names(ids: set[str]) -> str:
    return listed([seat.student.name for id, seat in the_desk().seats.items() if id in ids], 20)


def _phrase(key: str) -> Decision:
    phrases = the_desk().records.log.phrases
    if key not in phrases:
        raise Outdated("That reusable comment has been deleted.")
    return phrases[key]


def _stamp(phrase: Decision, uses: list[Decision]) -> str:
    return digest(str(each.number) for each in (phrase, *uses))
