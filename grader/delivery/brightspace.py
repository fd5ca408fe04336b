"""Brightspace's "Add Feedback Files": a folder that begins with the two numbers of each submission."""

from collections.abc import Iterator

from grader.delivery.route import PAGE, ExportedFiles, FeedbackRoute, Parcel, plain_name
from grader.model.submission import Files


def pack(parcel: Parcel) -> Files:
    numbers = next(iter(parcel.require_entries())).partition(" ")[0]
    return {f"{numbers} - {plain_name(parcel.student.name)}/{PAGE}": parcel.page}


def steps(files: ExportedFiles) -> Iterator[str]:
    if files.has_extra_credit:
        yield "Turn on Can Exceed for the grade item, or Brightspace caps the scores over its maximum."
    yield f"In Grades, choose Enter Grades and then Import, and upload {files.grades}."
    if files.feedback:
        yield f"On the page of submissions, choose Add Feedback Files, and upload {files.feedback}."
        yield "The feedback arrives as a draft. Select the students, and choose Publish Feedback."


ROUTE = FeedbackRoute(pack, steps)
