"""A folder or zip that somebody put together: one folder, archive or file a student, named after them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from grader.intake.file_types import is_archive_name, may_hold_work
from grader.intake.names import is_debris, listed, quoted
from grader.model.module_names import top_name
from grader.model.result import Submitter
from grader.model.submission import Outline
from grader.sites.downloads.items import Item, shown_name
from grader.sites.downloads.student_uploads import SiteMatch, UploadedItem
from grader.sites.downloads.versions import owners

_ENDING = re.compile(r"(?:\.tar|\.py|\.ipynb)?\.[A-Za-z0-9]{1,5}\Z", re.IGNORECASE)
_STAFF_FILE = re.compile(
    r"\..*|(?:readme|notes|licen[cs]e|makefile|index|requirements|roster|handout)(?:\.\w+)?"
    r"|.*(?<!\.ipynb)\.(?:csv|tsv|xlsx?|ods|md|json|ya?ml|toml|ini|cfg|log|sh|pyz)",
    re.IGNORECASE,
)


def read(items: Sequence[Item], outline: Outline, known: Mapping[str, Submitter] | None = None) -> SiteMatch:
    """``known`` says whose some of the names are. The others are taken for their students' own."""
    known = known or {}
    items = [item for item in items if may_be_student(item) and not is_assignment_file(item, outline)]
    others = owners(dict.fromkeys(stem for stem in map(stem_of, items) if stem not in known), outline)
    owner_of = {stem: Submitter(name, name) for stem, name in others.items()} | dict(known)
    by_owner = defaultdict(list)
    for item in items:
        by_owner[owner_of[stem_of(item)]].append(item)
    pieces = []
    for owner, group in by_owner.items():
        # ada.pdf simply goes with ada.py.
        works = [item for item in group if _may_be_work(item)]
        doubt = ""
        if works[1:]:
            names = listed((quoted(shown_name(item)) for item in works), 8)
            doubt = (
                f"{names} seem to be from one student, and were graded as one submission. "
                "Remove any that should not count, or rename any that is somebody else's."
            )
        for item in group:
            name = "" if item.is_folder and not doubt else item.name
            pieces.append(UploadedItem(owner, item, name, doubt=doubt))
    return SiteMatch(pieces)


def stem_of(item: Item) -> str:
    return item.name if item.is_folder else _ENDING.sub("", item.name) or item.name


def _may_be_work(item: Item) -> bool:
    return item.is_folder or may_hold_work(item.name)


def may_be_student(item: Item) -> bool:
    if is_debris(item.name) or item.name.startswith((".", "/")):
        return False
    return item.is_folder or not _STAFF_FILE.fullmatch(item.name)


def is_assignment_file(item: Item, outline: Outline) -> bool:
    """``nim.py`` and ``Nim (1).py`` are named after the work, not after a student. So is a package."""
    if item.is_folder:
        packages = {top_name(file) for file in (*outline.skeleton, *outline.given) if "/" in file}
        inside = item.children() if packages and item.name == "src" else [item]
        return any(each.name in packages for each in inside)
    stem = re.sub(r"(?: ?\(\d+\)|-\d)\Z", "", _ENDING.sub("", item.name)).casefold()
    names = (*outline.skeleton, *outline.given)
    return any(stem == name.rpartition("/")[2].casefold().removesuffix(".py") for name in names) and (
        not is_archive_name(item.name)
    )


def is_one_submission(items: Sequence[Item], outline: Outline) -> bool:
    """Whether these are one student's files, rather than a class with the handout lying among it."""
    own = [item for item in items if is_assignment_file(item, outline) and _may_be_work(item)]
    others = [item for item in items if may_be_student(item) and not is_assignment_file(item, outline)]
    code = [item for item in others if _may_be_work(item)]
    if not own or len(code) > len(own) + 3:
        return False
    copies = [item for item in code if _may_be_whole_submission(item, outline)]
    # One more copy may be the student's backup, or the zip that they made to hand in.
    return len(copies) < 2


def _may_be_whole_submission(item: Item, outline: Outline) -> bool:
    if item.is_folder:
        return any(is_assignment_file(child, outline) for child in item.children())
    return is_archive_name(item.name)
