"""Moodle's zip of feedback files: a folder for each participant or team, named as in the download."""

import re

from grader.delivery.route import PAGE, FeedbackRoute, Parcel, Undeliverable, plain_name
from grader.model.submission import Files


def pack(parcel: Parcel) -> Files:
    if parcel.is_from_site:
        if not parcel.student.id.isdigit():
            raise Undeliverable("Moodle's default group has no number to send a file to")
        addresses = [(parcel.student.name, parcel.student.id)]
    elif any(row.group for row in parcel.rows):
        # Moodle would take a participant's number for that of some team.
        raise Undeliverable("the number of their team is only in Moodle's download")
    else:
        addresses = [(row.name, row.ids[0]) for row in parcel.rows]
    # Releases before 4.1 end a folder's name with an underscore, and their importer needs it.
    end = "_" if re.search("_assignsubmission_[a-z0-9]+_", parcel.sample_entry) else ""
    # The importer splits a name at its underscores.
    starts = (f"{plain_name(name.replace('_', ' '))}_{number}" for name, number in addresses)
    return {f"{start}_assignsubmission_file{end}/{PAGE}": parcel.page for start in starts}


ROUTE = FeedbackRoute(
    pack,
    (
        "In the assignment's settings, turn on the feedback types Offline grading worksheet and Feedback "
        "files.",
        "On its page of submissions, choose Upload grading worksheet, upload {grades}, and confirm. Do this "
        "before the next step, after which Moodle would take the worksheet for out of date.",
        "Choose Upload multiple feedback files in a zip, and upload {feedback}. Check the names that Moodle "
        "lists, and confirm.",
    ),
)
