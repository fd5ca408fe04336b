"""What every route of the desk uses: the desk itself, the list in view, and the two kinds of answer."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from flask import Response, current_app, jsonify, request, url_for
from jinja2 import ChoiceLoader, Environment, PackageLoader

from grader.reports.pages import environment
from grader.results.decision_log import Action
from grader.review.desk import Desk, Seat
from grader.review.history import outcome_of, words_for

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
    desk = the_desk()
    return [seat for seat in desk.seats.values() if _is_in(view, seat, desk)]


def _is_in(view: str, seat: Seat, desk: Desk) -> bool:
    """A member goes with their group, unless they have decisions of their own and the group is settled."""
    if seat.graded.group and (not seat.own_decisions or desk.seats[seat.graded.group].is_open):
        return False
    return VIEWS[view][1](seat, desk.marker)


def neighbour(seat: Seat, step: int) -> Seat | None:
    """The next or the previous student in view, going round. ``seat`` itself need not be in view any more."""
    desk, view = the_desk(), current_view()
    seats = list(desk.seats.values())[::step]
    at = next(at for at, each in enumerate(seats) if each.student.id == seat.student.id)
    others = (*seats[at + 1 :], *seats[:at])
    return next((each for each in others if _is_in(view, each, desk)), None)


def link(endpoint: str, **values: Any) -> str:
    """An address that keeps to the list in view."""
    return url_for(endpoint, **{"view": request.args.get("view"), **values})


def page(name: str, **values: Any) -> str:
    desk = the_desk()
    log = desk.records.log
    return (
        _environment()
        .get_template(name)
        .render(
            desk=desk,
            run=desk.records.run,
            link=link,
            to_undo=log.last_action(desk.marker),
            to_redo=log.last_undo(desk.marker),
            words_for=partial(words_for, desk),
            **values,
        )
    )


def done(said: str, go: str | None = None) -> Response:
    """The answer to an action. The browser says ``said``, and shows ``go`` or else the same page anew."""
    return jsonify(said=said, go=go)


def saved(action: Action, go: str | None = None, more: str = "") -> Response:
    desk = the_desk()
    over = sum(desk.seats[id].is_over_the_maximum for id in action.scores if id in desk.seats)
    said = f"Saved. {outcome_of(desk, action)}."
    if over and len(action.scores) == 1:
        said += " The score is over the maximum."
    elif over:
        said += f" Scores over the maximum: {over:,}."
    return done(f"{said} {more}".strip(), go)


@cache
def _environment() -> Environment:
    """The reports' own, so that the desk shares their macros, filters and escaping."""
    shared = environment()
    assert shared.loader
    return shared.overlay(
        loader=ChoiceLoader([PackageLoader("grader.review"), shared.loader]), bytecode_cache=None
    )
