"""The desk's pages and actions that grade a copy: another version of the work, or one that a marker edits.

Grading can take minutes, so it is done outside ``reading`` and ``writing``, and the desk goes on.
"""

from decimal import Decimal

from flask import Blueprint, Response, abort, request

from grader.cache import digest
from grader.model.result import Location, Result, points
from grader.results.decisions import Decision
from grader.review import copies
from grader.review.context import done, link, page, saved, the_desk
from grader.review.corrections import CorrectedWork
from grader.review.desk import Change, Seat
from grader.sites.downloads.merge_uploads import Upload

routes = Blueprint("copy", __name__, url_prefix="/student/<slug>")

_OVERTAKEN = (
    "The work or its corrections have changed since this copy was begun, so it cannot be given points. "
    "Note what you need of it, press “Discard my edits”, and make them again."
)


@routes.get("/version")
def version_score(slug: str) -> Response:
    """What the checks give to this version."""
    desk = the_desk()
    with desk.reading():
        seat, records = desk.seat(slug), desk.records
        copy = _with_version(seat, request.args["file"])
    key = copies.grade_copy(records, seat.graded, copy)
    result = records.store.result(seat.graded.owner, seat.graded.grading, key) or abort(404)
    return Response(points(result.score or Decimal(0)), mimetype="text/plain")


@routes.post("/version")
def choose_version(slug: str) -> Response:
    desk, chosen = the_desk(), request.form["file"]
    with desk.reading():
        seat, records = desk.seat(slug, request.form["stamp"]), desk.records
        copy = _with_version(seat, chosen)
    key = copies.grade_copy(records, seat.graded, copy)
    with desk.writing():
        seat = desk.seat(slug, request.form["stamp"])
        # A group has one piece of work, so this holds for all its members.
        choice = Decision(seat.graded.owner, "version", None, chosen, key, basis=seat.basis)
        return saved(desk.act(Change([choice])))


@routes.get("/edit")
def edit(slug: str) -> str:
    desk, key = the_desk(), request.args.get("copy")
    with desk.reading():
        seat, records = desk.seat(slug), desk.records
        outline, work = records.run.outline, CorrectedWork(desk, seat)
        saved_as = next((each for each in seat.terms.decisions if key == each.copy), None)
        is_saved = saved_as is not None
        begun_on = key if is_saved else request.args.get("start", "" if key else work.key)
        # A saved copy is compared with what was handed in, and a new one with the last correction.
        start = records.work_in_force(seat.graded) if is_saved else work.key
        before, after = work.result(start), work.result(key) if key else None
        slips = before.slips if before and work.has_slips_mended and not is_saved else ()
        upload = _stored(start)
        texts = start_texts = copies.editable(upload, outline, slips)
        places = _faults(before, bool(slips))
        if key:
            upload = _stored(key)
            texts, places = copies.editable(upload, outline), _faults(after, has_slips_mended=False)
        return page(
            "edit.html",
            seat=seat,
            texts=texts,
            field_for=_field_for,
            faults=copies.lines_at(upload, outline, places),
            shown=key or start,
            begun_on=begun_on,
            start=work.key,
            overtaken=_OVERTAKEN,
            saved_as=saved_as,
            is_corrected=not is_saved and bool(work.copies or slips),
            edits=list(copies.differences(start_texts, texts)),
            before=before,
            slips=slips,
            after=after,
            old_scores=_scores(before, bool(slips)),
            offer=work.offer_for(key) if key and not is_saved and begun_on == work.key else None,
        )


@routes.post("/edit")
def regrade(slug: str) -> Response:
    desk = the_desk()
    with desk.reading():
        seat, records = desk.seat(slug), desk.records
        work, upload = CorrectedWork(desk, seat), _stored(request.form["copy"])
        if work.key not in (request.form["start"], request.form["copy"]):
            raise ValueError(_OVERTAKEN)
        names = copies.editable(upload, records.run.outline)
        texts = {name: request.form[_field_for(name)].replace("\r\n", "\n") for name in names}
        copy = copies.with_edits(upload, records.run.outline, texts)
    if work.copies:  # The rubric may have changed since the last correction.
        copies.grade_copy(records, seat.graded, _stored(work.copies[-1]))
    key = copies.grade_copy(records, seat.graded, copy)
    return done(
        "The copy is graded. No score has changed.", link(".edit", slug=slug, copy=key, start=work.key)
    )


def _with_version(seat: Seat, chosen: str) -> Upload:
    choices = [
        each.text
        for each in reversed(seat.terms.decisions)
        if each.kind == "version" and each.basis and each.basis.work == seat.graded.files
    ]
    return copies.with_versions(_stored(seat.graded.work), the_desk().records.run.outline, [chosen, *choices])


def _stored(key: str) -> Upload:
    upload = the_desk().records.store.work(key) if key.isalnum() else None
    return upload or abort(404, "The folder does not have that work.")


def _field_for(name: str) -> str:
    """A student's file may have a name that no form can carry."""
    return f"file-{digest([name])}"


def _scores(result: Result | None, has_slips_mended: bool) -> dict[str, Decimal]:
    """By the check's id."""
    if result is None:
        return {}
    return result.mended_scores if has_slips_mended else {check.id: check.score for check in result.checks}


def _faults(result: Result | None, has_slips_mended: bool) -> list[Location]:
    if result is None:
        return []
    if not has_slips_mended:
        return result.fault_locations
    # These count the lines of the mended work, as the editor shows it.
    return [each for check in result.still_failing or () if not check.follows for each in check.locations]
