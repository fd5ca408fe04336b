"""Brightspace: a folder ``7301-2204 - Ada Quill - Oct 5, 2026 105 PM`` an upload, or such flat files."""

import re
from collections import defaultdict
from collections.abc import Sequence

from grader.downloads.items import Item
from grader.downloads.student_uploads import SiteMatch, UploadedItem
from grader.downloads.written_times import read_time
from grader.intake.names import quoted
from grader.model.result import Submitter
from grader.model.submission import Outline

# Some sites put no space before the dash that ends the name.
_PART = r"(?:(?!- ).)*?"
ENTRY = re.compile(
    rf"(?P<id>\d+)-\d+ - (?P<who>.+?) ?- (?P<when>(?={_PART}\b20\d\d\b){_PART}\d{_PART}\d\d{_PART})"
    r"(?: - (?P<file>.+))?"
)
_USERNAME_FIRST = re.compile(r"(?:[a-z0-9._@-]+|[A-Za-z]*\d\S*) \S+ .+")


def read(items: Sequence[Item], outline: Outline) -> SiteMatch:
    matches = [(item, match) for item in items if (match := ENTRY.fullmatch(item.name))]
    # The site's setting is the same for everybody, but a student with a single name does not show it.
    people = {match["who"] for _, match in matches}
    usernames_lead = 2 * sum(bool(_USERNAME_FIRST.fullmatch(who)) for who in people) > len(people)
    uploads = defaultdict(set)
    for _, match in matches:
        uploads[match["id"]].add(match["when"])

    pieces = []
    for item, match in matches:
        username, _, name = match["who"].rpartition(" - ")
        if usernames_lead and not username and " " in name:
            username, _, name = name.partition(" ")
        when = read_time(match["when"])
        doubt = ""
        if when is None and len(uploads[match["id"]]) > 1:
            doubt = f"Could not read the time {quoted(match['when'])}, so this may not be the newest upload."
        student = Submitter(match["id"], name, submitted=when, username=username or None)
        file = match["file"] or ("" if item.is_folder else item.name)
        # A space sorts before every digit, so an upload of unknown time counts as the oldest.
        pieces.append(UploadedItem(student, item, file, when or f" {match['when']}", doubt=doubt))
    return SiteMatch(pieces, own=[item for item in items if item.name.lower() == "index.html"])
