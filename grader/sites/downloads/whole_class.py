"""Noticing that what was given as one submission is a whole class's download."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from grader.errors import NotGradable, UsageError
from grader.intake.file_types import is_archive_name
from grader.intake.files import read_files
from grader.intake.find_work import find_work
from grader.intake.names import listed, quoted
from grader.model.submission import Outline
from grader.sites.downloads.items import Item, ZipItem, open_source
from grader.sites.downloads.merge_uploads import merge_uploads
from grader.sites.downloads.recognise import recognise
from grader.sites.downloads.student_uploads import Download, StudentUploads
from grader.sites.downloads.versions import without_version
from grader.sites.table import SITES

# What one student calls their own folders and files. Any other word may be somebody's name.
_NO_NAME = frozenset(
    {"part", "task", "step", "stage", "question", "q", "exercise", "ex", "problem", "week", "lab", "hw"}
    | {"homework", "assignment", "project", "src", "source", "code", "lib", "main", "my", "work", "solution"}
    | {"v", "version", "attempt", "try", "final", "new", "old", "older", "backup", "backups", "copy", "draft"}
    | {"test", "tests", "scratch", "tmp", "temp", "demo", "example", "examples", "extra", "bonus", "archive"}
    | {"handout", "starter", "skeleton", "template", "original", "notebook", "notebooks", "untitled"}
    | {
        "game",
        "games",
        "tree",
        "trees",
        "ai",
        "play",
        "player",
        "search",
        "utils",
        "helpers",
        "build",
        "dist",
    }
)
_WORD = re.compile(r"[^\W\d_]+")
_MOST_READ = 20
_MOST_FROM_ONE_STUDENT = 10


def refuse_a_class(path: Path, assignment: str, outline: Outline) -> None:
    """Raises UsageError if this holds several students' work. Anything unreadable is left to the grading."""
    found = None
    with suppress(UsageError, NotGradable, OSError):
        found = next(
            (each for each in _readings(path, outline) if _is_class(each, assignment, outline)), None
        )
    if found:
        names = listed((quoted(handin.student.name) for handin in found.handins), 2)
        raise UsageError(
            f"{path} looks like a whole class, with work from {names}. Grade it with 'grader batch'. "
            "For one student, give only their file or folder."
        )


def _readings(path: Path, outline: Outline) -> Iterator[Download]:
    """The path as ``batch`` would read it. Then, for a tar or a zip in a zip, what that holds."""
    is_packed = is_archive_name(path.name)
    if path.is_dir() or (path.is_file() and zipfile.is_zipfile(path)):
        with open_source(path) as root:
            download = recognise(root, outline)
            yield download
        first = download.handins[0].uploads[0][0]
        is_packed = len(download.handins) == 1 and is_archive_name(first.name)
    if is_packed:
        yield recognise(_unpacked(path), outline)


def _unpacked(path: Path) -> Item:
    archive = zipfile.ZipFile(io.BytesIO(), "w")
    for name, data in read_files(path).items():
        archive.writestr(name, data)
    return ZipItem(path.name, True, archive, tuple((info.filename, info) for info in archive.infolist()))


def _is_class(download: Download, assignment: str, outline: Outline) -> bool:
    # Names such as part_1_2026_nim.py pass for Canvas's, so those need the same evidence as plain ones.
    site = SITES.get(download.platform)
    if site and not site.has_loose_names:
        return len(download.handins) > 1
    terms = " ".join([assignment, *outline.skeleton, *(wanted.name for wanted in outline.wanted)])
    no_name = _NO_NAME.union(_WORD.findall(terms.casefold()))
    people = [
        handin
        for handin in download.handins
        # A name of digits alone is a student's number, unless it is as short as a part's.
        if set(_WORD.findall(name := without_version(handin.student.name, outline).casefold())) - no_name
        or re.search(r"\d{4}", name)
        or len(download.handins) > _MOST_FROM_ONE_STUDENT
    ]
    if len(people) < 2:
        return False
    # One student's folders share the work out between them. In a class, each has the same things again.
    held = [names for handin in people[:_MOST_READ] if (names := _defined(handin, outline))]
    holders = Counter(name for names in held for name in names)
    is_repeated = len(set(held)) < len(held)
    return is_repeated or max(holders.values(), default=0) >= (3 if download.platform == "plain" else 2)


def _defined(handin: StudentUploads, outline: Outline) -> frozenset[str]:
    try:
        return frozenset(find_work(merge_uploads(handin, outline).files, outline).homes)
    except NotGradable:
        return frozenset()
