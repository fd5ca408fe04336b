"""Canvas's "Re-upload Submissions". A file reaches a student under the name of one that they handed in."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from grader.delivery.copies import copy_with_feedback
from grader.delivery.letters import full_letter
from grader.delivery.route import ExportedFiles, FeedbackRoute, Parcel, Undeliverable
from grader.intake.names import listed, quoted
from grader.model.submission import Files


def pack(parcel: Parcel) -> Files:
    """One file, since each makes a comment: the one to fix first, or else any that was graded."""
    user = parcel.student.id
    uploads = {
        name: entry
        for entry, name in parcel.require_entries().items()
        if not (name in ("text.html", "link.html") and entry.endswith(f"_{user}_{name}"))
    }
    if not uploads:
        raise Undeliverable("handed in text or a link, to which Canvas attaches nothing")
    files = parcel.files()
    if files is None:
        raise Undeliverable("the results folder has not kept their work. Run the batch again")
    sources, first = parcel.sources(), parcel.result.for_student().fix_first
    place = first and (first.location or first.definition)
    graded = [path.partition("/")[0] for path in (place.file if place else "", *(s.origin for s in sources))]
    letter = full_letter(parcel.result, sources)
    for name in dict.fromkeys(name for name in (*graded, *uploads) if name in uploads):
        if copy := copy_with_feedback(name, files, letter, parcel.page, name in graded):
            return {_importable(uploads[name], user, name): copy}
    raise Undeliverable(f"Canvas would call it {listed(map(quoted, uploads))}, which cannot hold feedback")


def _importable(entry: str, user: str, name: str) -> str:
    """The download's own name, unless the importer would misread it.

    The importer takes the first two numbers between underscores for the user and their file, so a group
    called Team_1 would be user 1. It passes over a name whose last part begins with "link".
    """
    attachment = entry.removesuffix(f"_{name}").rpartition("_")[2]
    parts = entry.split("_")
    if [part for part in parts if part.isdigit()][:2] == [user, attachment] and parts[-1][:4] != "link":
        return entry
    return f"feedback_{user}_{attachment}_copy{PurePosixPath(name).suffix.replace('_', '-')}"


def steps(files: ExportedFiles) -> Iterator[str]:
    if files.has_late_penalties:
        yield (
            "In the gradebook's settings, check that Late Policies deducts nothing for late work. These "
            "scores have a late penalty already, and Canvas would take its own on top. If the course needs "
            "Canvas's, run the batch with --late-penalty 0 --late-penalty-per-day 0 and export again."
        )
    yield f"In Grades, choose Import, upload {files.grades}, and save the changes."
    if files.feedback:
        yield (
            f"On the assignment's page, choose Re-Upload Submissions and upload {files.feedback}. That link "
            "appears after Download Submissions has been used. Do it once: each upload adds a comment."
        )
    yield "If the assignment is posted manually, choose Post grades in its column's menu."


ROUTE = FeedbackRoute(pack, steps)
