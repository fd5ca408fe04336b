"""Brightspace's "Add Feedback Files": a folder that begins with the two numbers of each submission."""

from grader.delivery.route import PAGE, FeedbackRoute, Parcel, plain_name
from grader.model.submission import Files


def pack(parcel: Parcel) -> Files:
    numbers = next(iter(parcel.require_entries())).partition(" ")[0]
    return {f"{numbers} - {plain_name(parcel.student.name)}/{PAGE}": parcel.page}


ROUTE = FeedbackRoute(
    pack,
    (
        "In Grades, choose Enter Grades and then Import, and upload {grades}.",
        "On the assignment's page of submissions, choose Add Feedback Files, and upload {feedback}.",
        "The feedback arrives as a draft. Select the students, and choose Publish Feedback.",
    ),
)
