"""Blackboard takes feedback only as text in the gradebook. The zip has the pages, to send some other way."""

from collections.abc import Iterator

from grader.delivery.route import ExportedFiles, FeedbackRoute, Parcel, plain_name
from grader.model.submission import Files


def pack(parcel: Parcel) -> Files:
    return {f"{plain_name(row.username or str(row))}.html": parcel.page for row in parcel.rows}


def steps(files: ExportedFiles) -> Iterator[str]:
    yield (
        f"In Ultra, open the Gradebook, choose Upload Gradebook, and upload {files.grades}. In the Original "
        "view, that is Full Grade Center, Work Offline, Upload."
    )
    yield "In the list of columns, leave only this assignment's ticked, and confirm."
    yield "In Ultra, choose Post for any grade in the column that is not posted yet."
    if files.feedback:
        yield f"Blackboard takes no zip. {files.feedback} has the full pages by username, to send by hand."


ROUTE = FeedbackRoute(pack, steps)
