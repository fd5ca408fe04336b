"""The desk's page about one student, and the decisions that are made on it."""

from dataclasses import replace

from flask import Blueprint, Response, request

from grader.batch.job import GradingJob, render_output
from grader.model.submission import Submission
from grader.reports.listing import SubmissionCode
from grader.reports.totals import all_pass_sentence, extra_credit_words
from grader.results.adjustments import adjust
from grader.results.records import submission_in
from grader.review import copies, forms, pair_records
from grader.review.context import VIEWS, current_view, in_view, link, neighbour, page, saved, the_desk
from grader.review.corrections import CorrectedWork, find_undue
from grader.review.decision_list import list_decisions
from grader.review.desk import Seat
from grader.sites.downloads.merge_uploads import Upload

routes = Blueprint("student", __name__, url_prefix="/student/<slug>")


@routes.get("")
def show(slug: str) -> str:
    desk = the_desk()
    with desk.reading():
        seat, records = desk.seat(slug), desk.records
        result = adjust(records.automatic(seat.graded), seat.terms)
        submission = handed_in = records.submission(seat.graded)
        if records.work_in_force(seat.graded) != seat.graded.work:
            upload = records.store.work(seat.graded.work)
            handed_in = submission_in(upload, records.run.outline) if upload else None
        sources, is_checked = submission.sources if submission else (), desk.row(seat).checked
        undue = {each.decision: each for each in find_undue(desk, seat)}
        lowered = tuple(
            replace(each, amount=undue[each].still_due) if each in undue else each
            for each in seat.terms.decisions
        )
        given = {each.subject for each in seat.terms.decisions}
        return page(
            "seat.html",
            seat=seat,
            group=desk.group_of(seat),
            result=result,
            failed=[check for check in result.checks if check.failed] if is_checked else [],
            all_pass=all_pass_sentence(result),
            extra_credit=extra_credit_words(result),
            code=SubmissionCode(sources, result.fault_locations, result.comments),
            versions=_versions(handed_in, submission),
            version_diff=list(copies.version_differences(handed_in)) if handed_in else [],
            is_excused=bool(seat.ruling.excusal),
            slips_worth=CorrectedWork(desk, seat).offer_for_slips(),
            undue=list(undue.values()),
            score_due=adjust(seat.automatic, replace(seat.terms, decisions=lowered)).score,
            decisions=list_decisions(desk, seat, sources),
            phrases=[(each, each.subject in given) for each in records.log.phrases.values()],
            pairs=pair_records.pairs_of(desk, seat.graded.owner),
            previous=neighbour(seat, -1),
            next=neighbour(seat, 1),
            view=VIEWS[current_view()][0],
            left=len(in_view(current_view())),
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
        made = desk.act(forms.decide(desk, seat, action, request.form))
        return saved(made, _where_next(desk.seat(slug), action))


def _where_next(seat: Seat, action: str) -> str:
    if action not in ("confirm", "marks") or seat.is_open or seat.is_over_the_maximum or seat.graded.group:
        return link(".show", slug=seat.slug)
    following = neighbour(seat, 1)
    return link(".show", slug=following.slug) if following else link("queue.show")


def _versions(handed_in: Submission | None, graded: Submission | None) -> dict[str, bool]:
    """Each file that has a rival, with whether it is the one that is graded."""
    if handed_in is None or graded is None:
        return {}
    passed_over = {origin for _, *others in graded.rivals for origin in others}
    present = {source.origin for source in graded.sources} | {first for first, *_ in graded.rivals}
    return {origin: origin in present - passed_over for rivals in handed_in.rivals for origin in rivals}
