"""Which site a download came from, and who handed in what."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from grader.errors import UsageError
from grader.intake.file_types import is_archive_name
from grader.intake.names import is_debris, quoted
from grader.model.submission import Outline
from grader.sites.downloads import plain
from grader.sites.downloads.items import Item, shown_name
from grader.sites.downloads.student_uploads import Download, SiteMatch, StudentUploads, UploadedItem
from grader.sites.table import SITES

_MOST_WRAPPERS = 5


def recognise(root: Item, outline: Outline) -> Download:
    """Every item goes to a student or is named in a notice, except debris and the site's own files."""
    levels = [_contents(root)]
    strict = [name for name, site in SITES.items() if not site.has_loose_names]
    loose = [name for name, site in SITES.items() if site.has_loose_names]
    while True:
        for platform in strict + loose:
            reading = SITES[platform].read_download(levels[-1], outline)
            if _fits(reading, levels[-1]):
                return _download(platform, reading, levels)
        students = [item for item in levels[-1] if plain.may_be_student(item)]
        if len(students) != 1 or not students[0].is_folder or len(levels) > _MOST_WRAPPERS:
            break
        if plain.is_assignment_file(students[0], outline):
            break
        levels.append(_contents(students[0]))

    if plain.is_one_submission(levels[0], outline):
        raise UsageError(
            f"{quoted(root.name)} looks like one student's work, not a class. "
            "Grade it with 'grader grade', or give the folder that holds one entry for each student."
        )
    # If the single folder holds no class, it is not a wrapper but the only student's work.
    reading = plain.read(levels[-1], outline)
    if levels[1:] and (plain.is_one_submission(levels[-1], outline) or len(by_student(reading.pieces)) < 2):
        levels.pop()
        reading = plain.read(levels[-1], outline)
    if not reading.pieces:
        raise UsageError(f"{quoted(root.name)} holds no submissions.")
    return _download("plain", reading, levels)


def _contents(folder: Item) -> list[Item]:
    # A student's only file may be an editor's backup, and the student must not vanish with it.
    return [item for item in folder.children() if not is_debris(item.name.rstrip("~"))]


def _fits(reading: SiteMatch, items: Sequence[Item]) -> bool:
    """Whether the site's naming accounts for at least half of what may be students' work."""
    candidates = [item for item in items if plain.may_be_student(item)]
    return bool(reading.pieces) and len(reading.pieces) >= len(candidates) / 2


def _download(platform: str, reading: SiteMatch, levels: Sequence[Sequence[Item]]) -> Download:
    used = {id(item) for item in (*reading.own, *(piece.item for piece in reading.pieces))}
    beside = [item for level in levels[:-1] for item in level if not plain.may_be_student(item)]
    strays = [item for item in (*beside, *levels[-1]) if id(item) not in used and not is_debris(item.name)]
    why = "it does not look like a student's work"
    if site := SITES.get(platform):
        why = site.why_left_out or f"it is not named as {site.title} names submissions"
    notices = [*reading.notices]
    notices += (f"Left out {quoted(shown_name(item))}: {why}." for item in strays)
    if platform == "plain" and len(reading.pieces) == 1 and is_archive_name(reading.pieces[0].name):
        name = quoted(reading.pieces[0].name)
        notices.append(f"Took {name} for one student's work. If it is the whole download, give its own path.")
    return Download(platform, by_student(reading.pieces), tuple(notices))


def by_student(pieces: Iterable[UploadedItem]) -> tuple[StudentUploads, ...]:
    uploads_of: dict[str, dict[str, list[UploadedItem]]] = defaultdict(lambda: defaultdict(list))
    for piece in pieces:
        uploads_of[piece.student.id][piece.upload].append(piece)
    handins = []
    for uploads in uploads_of.values():
        newest_first = tuple(tuple(uploads[upload]) for upload in sorted(uploads, reverse=True))
        # An attempt that is only a receipt does not make the work before it late.
        with_work = (piece for upload in newest_first for piece in upload if piece.is_work)
        handins.append(StudentUploads(next(with_work, newest_first[0][0]).student, newest_first))
    return tuple(sorted(handins, key=lambda handin: (handin.student.name.casefold(), handin.student.id)))
