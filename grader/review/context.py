"""What every route of the desk uses: the desk itself, the list in view, and the two kinds of answer."""

from collections.abc import Callable
from functools import cache
from typing import Any

from flask import Response, current_app, jsonify, request, url_for
from jinja2 import ChoiceLoader, Environment, PackageLoader

from grader.reports.pages import environment
from grader.results.decision_log import Action
from grader.review.desk import Desk, Seat

VIEWS: dict[str, tuple[str, Callable[[Seat, str], bool]]] = {
    "mine": ("My share", lambda seat, marker: seat.is_open and seat.marker.casefold() == marker.casefold()),
    "open": ("Needs a person", lambda seat, marker: seat.is_open),
    "doubts": ("Doubts only", lambda seat, marker: seat.is_doubtful),
    "all": ("Everybody", lambda seat, marker: True),
}


def the_desk() -> Desk:
    desk: Desk = current_app.extensions["desk"]
    return desk


def has_share() -> bool:
    desk = the_desk()
    return any(seat.marker.casefold() == desk.marker.casefold() for seat in desk.seats.values())


def current_view() -> str:
    view = request.args.get("view", "")
    return view if view in VIEWS else "mine" if has_share() else "open"


def in_view(view: str) -> list[Seat]:
    desk, holds = the_desk(), VIEWS[view][1]
    return [seat for seat in desk.seats.values() if holds(seat, desk.marker)]


def neighbour(seat: Seat, step: int) -> Seat | None:
    """The next or the previous student in view, going round. ``seat`` itself need not be in view any more."""
    desk, holds = the_desk(), VIEWS[current_view()][1]
    seats = list(desk.seats.values())[::step]
    at = next(at for at, each in enumerate(seats) if each.student.id == seat.student.id)
    return next((each for each in (*seats[at + 1 :], *seats[:at]) if holds(each, desk.marker)), None)


def link(endpoint: str, **values: Any) -> str:
    """An address that keeps to the list in view."""
    return url_for(endpoint, **{"view": request.args.get("view"), **values})


def page(name: str, **values: Any) -> str:
    desk = the_desk()
    last = desk.records.log.last_action(desk.marker)
    return (
        _environment()
        .get_template(name)
        .render(
            desk=desk,
            run=desk.records.run,
            link=link,
            last=last,
            last_words=last and words_for(last),
            **values,
        )
    )


def done(said: str, go: str | None = None) -> Response:
    """The answer to an action. The browser says ``said``, and shows ``go`` or else the same page anew."""
    return jsonify(said=said, go=go)


def words_for(action: Action) -> str:
    desk = the_desk()
    if action.new_ids:
        return ", ".join(f"{old} is now {new}" for old, new in action.new_ids.items())
    touched = desk.records.log.touched_by(action)
    about = [each for each in touched if each.student] or touched
    students = {each.student for each in about}
    what = ", ".join(list(dict.fromkeys(each.summary for each in about))[:3])
    what = f"withdrew {what}" if not action.decisions else what
    if len(students) > 1:
        return f"{len(students):,} students: {what}"
    seat = desk.seats.get(next(iter(students), ""))
    return f"{seat.student.name}: {what}" if seat else what


@cache
def _environment() -> Environment:
    """The reports' own, so that the desk shares their macros, filters and escaping."""
    shared = environment()
    assert shared.loader
    return shared.overlay(
        loader=ChoiceLoader([PackageLoader("grader.review"), shared.loader]), bytecode_cache=None
    )
