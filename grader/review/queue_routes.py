"""The desk's first page: the list of students."""

from flask import Blueprint, request

from grader.review.context import VIEWS, current_view, has_share, in_view, page, the_desk
from grader.sites.gradebooks.people import group_key

routes = Blueprint("queue", __name__)

_MOST_ROWS = 200


@routes.get("/")
def show() -> str:
    with the_desk().reading():
        words = [group_key(word) for word in request.args.get("find", "").split()]
        view = "all" if words else current_view()
        seats = list(the_desk().seats.values()) if words else in_view(view)
        for word in words:
            seats = [seat for seat in seats if word in group_key(f"{seat.student.name} {seat.student.id}")]
        tabs = [
            (key, title, len(in_view(key)))
            for key, (title, _) in VIEWS.items()
            if key != "mine" or has_share()
        ]
        return page(
            "queue.html",
            seats=seats[:_MOST_ROWS],
            total=len(seats),
            tabs=tabs,
            view=view,
            find=request.args.get("find", ""),
        )
