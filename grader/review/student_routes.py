"""The desk's pages and actions about one student."""

from dataclasses import replace
from decimal import Decimal

from flask import Blueprint, Response, abort, request

from grader.batch.job import GradingJob, render_output
from grader.downloads.merge_uploads import Upload
from grader.reports.drawings import store_height, tree_layout
from grader.reports.listing import SubmissionCode
from grader.results.adjustments import adjust
from grader.results.decisions import Decision
from grader.results.ledger import gist_of
from grader.results.ruling import Ruling
from grader.review import copies, forms
from grader.review.context import (
    VIEWS,
    current_view,
    done,
    in_view,
    link,
    neighbour,
    page,
    the_desk,
    words_for,
)
from grader.review.desk import Seat

routes = Blueprint("student", __name__, url_prefix="/student/<slug>")


@routes.get("")
def show(slug: str) -> str:
    desk = the_desk()
    with desk.reading():
        seat, records = desk.seat(slug), desk.records
        result = adjust(records.automatic(seat.graded), seat.terms)
        submission = records.submission(seat.graded)
        failed = [check for check in result.checks if not check.passed] if desk.row(seat).checked else []
        places = [check.location for check in failed if check.location and not check.follows]
        places += (edit.location for repair in result.repairs for edit in repair.edits)
        ruling, rivals = Ruling.of(seat.terms.decisions), submission.rivals if submission else ()
        return page(
            "seat.html",
            seat=seat,
            result=result,
            failed=failed,
            code=SubmissionCode(submission.sources if submission else (), places, result.comments),
            versions=list(dict.fromkeys(origin for each in rivals for origin in each)),
            version_diff=list(copies.version_differences(submission)) if submission else [],
            is_excused=bool(ruling.excusal),
            slips_worth=forms.slips_worth(seat),
            in_force={each.number for each in ruling.in_force(seat.terms.criteria)},
            phrases=[(each, forms.has_used(seat, each)) for each in records.log.phrases.values()],
            previous=neighbour(seat, -1),
            next=neighbour(seat, 1),
            view=VIEWS[current_view()][0],
            left=len(in_view(current_view())),
            store_height=store_height,
            tree_layout=tree_layout,
        )


@routes.get("/feedback")
def feedback(slug: str) -> Response:
    """The page that the student gets. It brings its own content security policy."""
    desk = the_desk()
    with desk.reading():
        seat, records = desk.seat(slug), desk.records
        job = GradingJob(seat.terms, seat.graded.page, Upload({}))
        html = render_output(job, records.automatic(seat.graded), records.submission(seat.graded)).html
    return Response(html, headers={"Content-Security-Policy": "frame-ancestors 'none'; script-src 'none'"})


@routes.post(f"/<any({', '.join(forms.ACTIONS)}):action>")
def act(slug: str, action: str) -> Response:
    desk = the_desk()
    with desk.writing():
        seat = desk.seat(slug, request.form["stamp"])
        desk.records.log.add(desk.marker, "desk", forms.decide(desk, seat, action, request.form))
    return _saved(slug, moves_on=action in ("confirm", "marks"))


@routes.post("/withdraw")
def withdraw(slug: str) -> Response:
    desk = the_desk()
    with desk.writing():
        seat, number = desk.seat(slug, request.form["stamp"]), int(request.form["number"])
        if all(each.number != number for each in seat.terms.decisions):
            raise ValueError("This student has no such decision.")
        desk.records.log.add(desk.marker, "desk", withdraws=[number])
    return _saved(slug)


@routes.post("/version")
def choose_version(slug: str) -> Response:
    desk, chosen = the_desk(), request.form["file"]
    with desk.reading():
        seat, records = desk.seat(slug, request.form["stamp"]), desk.records
        copy = copies.with_version(records.upload(seat.graded), records.run.outline, chosen)
    # Grading can take minutes, during which the desk goes on.
    key = copies.grade_copy(records, seat.graded, copy)
    with desk.writing():
        seat = desk.seat(slug, request.form["stamp"])
        # A group has one piece of work, so this holds for all its members.
        choice = Decision(seat.graded.owner, "version", None, chosen, key, basis=seat.basis)
        desk.records.log.add(desk.marker, "desk", [choice])
    return _saved(slug)


@routes.get("/edit")
def edit(slug: str) -> str:
    desk, key = the_desk(), request.args.get("copy")
    with desk.reading():
        seat, records = desk.seat(slug), desk.records
        original = copies.editable(records.upload(seat.graded), records.run.outline)
        texts = copies.editable(_upload(seat, key), records.run.outline)
        before = records.automatic(seat.graded)
        after = records.store.result(seat.graded.owner, seat.graded.grading, key) if key else None
        gain = Decimal(0)
        if after:
            gain = (replace(seat, automatic=gist_of(after)).basis.score or gain) - (seat.basis.score or gain)
        return page(
            "edit.html",
            seat=seat,
            texts=texts,
            copy=key,
            edits=list(copies.differences(original, texts)),
            before=before,
            after=after,
            old_checks={check.id: check for check in before.checks},
            gain=forms.worth(seat, gain),
        )


@routes.post("/edit")
def regrade(slug: str) -> Response:
    desk = the_desk()
    with desk.reading():
        seat, records = desk.seat(slug, request.form["stamp"]), desk.records
        upload = _upload(seat, request.form.get("copy"))
        names = copies.editable(upload, records.run.outline)
        texts = {name: request.form[f"file-{at}"].replace("\r\n", "\n") for at, name in enumerate(names)}
        copy = copies.with_edits(upload, records.run.outline, texts)
    key = copies.grade_copy(records, seat.graded, copy)
    return done("The copy is graded. No score has changed.", link(".edit", slug=slug, copy=key))


def _upload(seat: Seat, key: str | None) -> Upload:
    records = the_desk().records
    if not key:
        return records.upload(seat.graded)
    return (records.store.work(key) if key.isalnum() else None) or abort(404, "There is no such copy.")


def _saved(slug: str, moves_on: bool = False) -> Response:
    desk = the_desk()
    with desk.reading():
        seat, last = desk.seat(slug), desk.records.log.last_action(desk.marker)
        assert last
        said = f"Saved. {words_for(last)}."
        if seat.result.score is not None and seat.result.score > seat.result.max_score:
            return done(f"{said} The score is over the maximum.", link(".show", slug=slug))
        if not moves_on or seat.is_open:
            return done(said, link(".show", slug=slug))
        following = neighbour(seat, 1)
        return done(said, link(".show", slug=following.slug) if following else link("class.queue"))
