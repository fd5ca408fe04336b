"""Moodle's zip of feedback files: a folder for each participant or team, named as in the download."""

import re
from collections.abc import Iterator

from grader.delivery.route import PAGE, ExportedFiles, FeedbackRoute, Parcel, Undeliverable, plain_name
from grader.intake.names import listed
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


def steps(files: ExportedFiles) -> Iterator[str]:
    types = ["Offline grading worksheet"]
    if files.has_short_texts:
        types.append("Feedback comments")
    if files.feedback:
        types.append("Feedback files")
    yield f"In the assignment's settings, under Feedback types, turn on {listed(types)}."
    yield (
        f"On the page of submissions, choose Upload grading worksheet, and upload {files.grades}. Tick "
        "'Allow updating records that have been modified more recently', or Moodle may skip a regrade. "
        "Then confirm."
    )
    if files.has_zeros:
        yield "Check the zeros listed above, and enter any that is missing. The newest Moodle may skip a 0."
    if files.feedback:
        yield (
            f"Choose Upload multiple feedback files in a zip, and upload {files.feedback}. Check the names "
            "before you confirm, since older releases take a team's number for a student's."
        )
    yield (
        "With anonymous submissions, choose Reveal student identities. With marking workflow, set the state "
        "to Released. Students see nothing until then."
    )


ROUTE = FeedbackRoute(pack, steps)
