"""The desk as a web application."""

from collections.abc import Callable
from importlib.resources import files

from flask import Flask, Response, jsonify, request
from werkzeug.exceptions import HTTPException

from grader.errors import GraderError, UsageError
from grader.intake.limits import MAX_CODE_BYTES
from grader.model.text import printable
from grader.reports.pages import assets
from grader.review import (
    comment_routes,
    copy_routes,
    log_routes,
    marker_routes,
    queue_routes,
    similar_routes,
    student_routes,
)
from grader.review.desk import Desk, Outdated
from grader.review.guard import HEADERS, Guard

_SCRIPTS = ("drafts.js", "editor.js", "keys.js", "desk.js")


def make_app(desk: Desk, token: str, on_change: Callable[[], None] = lambda: None) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_FORM_MEMORY_SIZE"] = 2 * MAX_CODE_BYTES
    app.extensions["desk"] = desk
    for module in (
        queue_routes,
        student_routes,
        copy_routes,
        comment_routes,
        marker_routes,
        similar_routes,
        log_routes,
    ):
        app.register_blueprint(module.routes)
    own = files("grader.review").joinpath("templates")
    style = assets(("base.css", "student.css", "drawings.css", "matches.css", "replay.css")).style
    style += own.joinpath("desk.css").read_text("utf-8")
    script = "".join(own.joinpath(name).read_text("utf-8") for name in _SCRIPTS)
    app.add_url_rule("/desk.css", "style", lambda: Response(style, mimetype="text/css"))
    app.add_url_rule("/desk.js", "script", lambda: Response(script, mimetype="text/javascript"))

    @app.before_request
    def same_assignment() -> None:
        if request.method == "POST":
            with desk.reading():
                if request.form.get("assignment") != desk.records.key:
                    raise Outdated(f"Not saved. The folder now holds the results of {desk.state.assignment}.")

    @app.after_request
    def finish(response: Response) -> Response:
        if request.method == "POST" and response.status_code == 200:
            on_change()
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    def refuse(error: Exception) -> tuple[Response, int]:
        status = 409 if isinstance(error, Outdated) else 500 if isinstance(error, GraderError) else 400
        if isinstance(error, HTTPException):
            status = error.code or status
        said = printable(str(error))
        said = said[:1].upper() + said[1:] if isinstance(error, GraderError) else said
        answer = jsonify(said=said) if request.method == "POST" else Response(said, mimetype="text/plain")
        return answer, status

    for kind in (ValueError, UsageError, GraderError, HTTPException):
        app.register_error_handler(kind, refuse)
    app.wsgi_app = Guard(app.wsgi_app, token)  # type: ignore[method-assign]
    return app
