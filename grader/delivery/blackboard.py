"""Blackboard takes feedback only as text in the gradebook. The zip has the pages, to send some other way."""

from grader.delivery.route import FeedbackRoute, Parcel, plain_name
from grader.model.submission import Files


def pack(parcel: Parcel) -> Files:
    return {f"{plain_name(row.username or str(row))}.html": parcel.page for row in parcel.rows}


ROUTE = FeedbackRoute(
    pack,
    (
        "In the Full Grade Center, choose Work Offline and then Upload, and upload {grades}. It holds each "
        "student's score and a short feedback text.",
        "Blackboard takes no zip of feedback. {feedback} has the full pages by username, to send by hand.",
    ),
)
