"""The desk's log, and taking back what is in it."""

from itertools import islice

from flask import Blueprint, Response, abort, request

from grader.results.decision_log import Action
from grader.results.decisions import Decision
from grader.review.context import done, link, page, the_desk
from grader.review.decision_list import list_decisions
from grader.review.desk import Change, Outdated
from grader.review.history import brought_back, outcome_of, why_it_must_stay

routes = Blueprint("log", __name__)

_MOST_ROWS = 200


@routes.get("/log")
def show() -> str:
    desk = the_desk()
    with desk.reading():
        log = desk.records.log
        before = request.args.get("before", log.next_number, int)
        earlier = (each for each in reversed(log.actions.values()) if each.number < before)
        actions = list(islice(earlier, _MOST_ROWS))
        return page("log.html", log=log, actions=actions, has_more=any(earlier))


@routes.get("/log/<int:number>")
def show_action(number: int) -> str:
    desk = the_desk()
    with desk.reading():
        log = desk.records.log
        action = log.actions.get(number) or abort(404, "The log has no such entry.")
        by_student: dict[str, list[Decision]] = {student: [] for student in action.scores}
        for each in log.touched_by(action):
            if each.student:
                by_student.setdefault(each.student, []).append(each)
        return page("action.html", log=log, action=action, by_student=by_student)


@routes.post("/undo")
def undo() -> Response:
    desk = the_desk()
    with desk.writing():
        return _take_back(desk.records.log.last_action(desk.marker), "undone")


@routes.post("/redo")
def redo() -> Response:
    desk = the_desk()
    with desk.writing():
        return _take_back(desk.records.log.last_undo(desk.marker), "redone")


def _take_back(action: Action | None, verb: str) -> Response:
    desk = the_desk()
    if action is None or str(action.number) != request.form["action"]:
        raise Outdated(f"Not {verb}. You have done something else in another tab since.")
    if reason := why_it_must_stay(desk.records.log, action):
        raise Outdated(f"Not {verb}. {reason}")
    made = desk.act(Change(undoes=action.number))
    seats = [desk.seats[id] for id in made.scores if id in desk.seats]
    go = link("student.show", slug=seats[0].slug) if len(seats) == 1 else None
    said = f"{verb.capitalize()}. {outcome_of(desk, made)}."
    if len(seats) == 1:
        returning = {each.number for each in brought_back(desk.records.log, action)}
        for each in list_decisions(desk, seats[0], (), with_undone=True):
            if each.decision.number in returning and each.lapsed:
                said += f" But '{each.decision.summary}' does not count: {each.lapsed}."
    return done(said, go)
