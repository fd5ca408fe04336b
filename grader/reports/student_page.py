"""One student's feedback as a page that stands alone. It has no script."""

from grader.model.result import Result, Status
from grader.model.submission import Submission
from grader.reports.listing import SubmissionCode
from grader.reports.pages import assets, template
from grader.reports.statuses import STATUS_SENTENCES
from grader.reports.totals import all_pass_sentence, extra_credit_words, parts


def render_student_page(result: Result, submission: Submission | None) -> str:
    """Hidden checks are redacted here. Without the submission the page has no code."""
    result = result.for_student()
    checked = bool(result.checks) and result.status is not Status.NOT_GRADABLE
    first = result.fix_first if checked else None
    faults = [check for check in result.checks if check is first or (check.failed and not check.follows)]
    locations = [location for check in faults for location in check.locations]
    styles = ["base.css", "student.css"]
    if any(check.counterexample or check.replay for check in result.checks):
        styles.append("drawings.css")
    if any(check.tally for check in result.checks):
        styles += ["matches.css", "replay.css"]
    return template("student.html").render(
        assets=assets(tuple(styles)),
        result=result,
        status_sentence=STATUS_SENTENCES.get(result.status),
        checked=checked,
        first=first,
        all_pass=all_pass_sentence(result),
        extra_credit=extra_credit_words(result),
        parts=parts(result) if checked else [],
        titles={check.id: check.title for check in result.checks},
        code=SubmissionCode(submission.sources if submission else (), locations, result.comments),
    )
