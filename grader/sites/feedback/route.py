"""What the sites' routes have in common: one student's feedback goes in, and the files of a zip come out."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from grader.model.result import Result, Submitter
from grader.model.submission import Files, Source
from grader.sites.gradebooks.people import Person

PAGE = "feedback.html"


class Undeliverable(Exception):
    """The message says why a student can get no file."""


@dataclass(frozen=True)
class Parcel:
    """The feedback on one submission, and all that is known of where it should go."""

    student: Submitter
    result: Result
    page: bytes
    rows: Sequence[Person]
    """The gradebook's rows that got its score."""
    is_from_site: bool
    """Whether the work came in this site's download, so that the student's id is the site's."""
    entries: Mapping[str, str]
    """Its names in the download, newest first, each with the name that the student gave the file."""
    sample_entry: str
    """Anybody's name in the download, which shows how the site's release names things."""
    files: Callable[[], Files | None]
    """The work as it was handed in, with archives opened. None if the results folder did not keep it."""
    sources: Callable[[], Sequence[Source]]
    """The code that was graded, which the comments' line numbers refer to."""

    def require_entries(self) -> Mapping[str, str]:
        if not self.is_from_site:
            raise Undeliverable("has no submission in a download from this site to attach it to")
        if not self.entries:
            raise Undeliverable("the results folder has not kept their files' names. Run the batch again")
        return self.entries


@dataclass(frozen=True)
class ExportedFiles:
    """What an export wrote, as far as the steps on the site depend on it."""

    grades: str
    feedback: str | None
    """The zip's name, if there is one."""
    has_short_texts: bool
    has_zeros: bool
    has_late_penalties: bool
    has_extra_credit: bool


@dataclass(frozen=True)
class FeedbackRoute:
    pack: Callable[[Parcel], Files]
    """Raises Undeliverable."""
    steps: Callable[[ExportedFiles], Iterator[str]]
    """What to click, up to where the students see their scores."""


def plain_name(name: str) -> str:
    """Fit to be part of a file's name on any system."""
    return " ".join(re.findall(r"[\w@.'-]+", name))[:80].strip(". ") or "student"
