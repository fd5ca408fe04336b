"""Reading one student's files: the newest upload, and whatever only an earlier one has."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from grader.errors import NotGradable
from grader.intake.file_types import LeftOut, is_code_name, left_out, may_hold_work
from grader.intake.files import read_entries
from grader.intake.limits import SizeBudget
from grader.intake.names import listed, quoted, unclashed
from grader.intake.own_feedback import without_feedback
from grader.model.result import Submitter
from grader.model.submission import Files, Outline
from grader.sites.downloads.student_uploads import StudentUploads, UploadedItem

_COPY_SUFFIX = re.compile(r"(?: ?\(\d+\))?(\.py|\.ipynb)?(?:\.txt)?\Z")
# A photo is often over the size limit. Any other file that was left out could have been code.
_READABLE = (None, LeftOut.TOO_LARGE)


@dataclass(frozen=True)
class Upload:
    """The files to grade for one student, with notes for them and doubts for a marker to review."""

    files: Files
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    refusal: str = ""
    """Why there is nothing to grade."""
    dated_by: Submitter | None = None
    """Where the uploads' times differ, the student as of the newest one that supplied graded code."""


def merge_uploads(handin: StudentUploads, outline: Outline) -> Upload:
    pieces = [piece for upload in handin.uploads for piece in upload]
    notes = list(dict.fromkeys(piece.note for piece in pieces if piece.note))
    doubts = list(dict.fromkeys(piece.doubt for piece in pieces if piece.doubt))
    if not any(piece.is_work for piece in pieces):
        return Upload({}, refusal="No file was handed in.")
    try:
        arrived = _read(handin.uploads[0])
    except NotGradable as refusal:
        return Upload({}, tuple(notes), refusal=str(refusal))
    files = dict(without_feedback(arrived))
    if returned := [quoted(path) for path in files if files[path] != arrived[path]]:
        notes.append(
            f"Took the earlier feedback out of {listed(returned)}. Lines and cells count without it."
        )
    suppliers = {path: _supplier(path, handin.uploads[0]) for path in files}
    if handin.uploads[1:] and not _only_attachments(files, outline):
        notes.append(f"Graded the newest of {len(handin.uploads)} uploads.")
    # What is taken from earlier uploads has one budget, however many they are.
    budget = SizeBudget()
    for upload in handin.uploads[1:]:
        when = (upload[0].student.submitted or "").replace("T", " ")[:16]
        earlier = f"the upload of {when}" if when else "an earlier upload"
        # A photo or a report that was sent after the code raises no doubt about which code is meant.
        remarks = notes if _only_attachments(files, outline) else doubts
        try:
            taken, said = _add_missing(files, without_feedback(_read(upload)), earlier, outline, budget)
        except NotGradable:
            doubts.append(
                f"Could not compare the newest upload with {earlier}, which is over the size limits."
            )
        else:
            remarks += said
            suppliers |= {path: _supplier(old_path, upload) for path, old_path in taken.items()}
    return Upload(files, tuple(notes), tuple(doubts), dated_by=_dated_by(pieces, suppliers, files, outline))


def fill_in(upload: Upload, earlier: Files, outline: Outline) -> Upload:
    """Complete an attempt from the one graded before it, for a site whose download has only the latest."""
    from grader.intake.find_work import graded_files

    files = dict(upload.files)
    try:
        taken, said = _add_missing(files, earlier, "an earlier attempt", outline, SizeBudget())
    except NotGradable:
        return upload
    run = graded_files(files, outline) if taken else set()
    is_needed = (
        path in run or any(path.rpartition("/")[2].encode(errors="replace") in files[code] for code in run)
        for path in taken
    )
    if not any(is_needed):
        return upload
    doubts = (*said, *filter(None, [upload.refusal]), *upload.doubts)
    return replace(upload, files=files, doubts=doubts, refusal="")


def _read(upload: Sequence[UploadedItem]) -> Files:
    budget = SizeBudget()
    return read_entries(
        entry for piece in upload if piece.is_work for entry in piece.item.entries(piece.name, budget)
    )


def _only_attachments(files: Files, outline: Outline) -> bool:
    """Whether there are files, and none of them could be code."""
    may_be_code = (may_hold_work(path) or left_out(data) not in _READABLE for path, data in files.items())
    return bool(files) and not any(may_be_code) and not _defines(files, outline)


def _supplier(path: str, upload: Sequence[UploadedItem]) -> Submitter:
    """The student as of the item that held this file. Canvas marks each file late or not by itself."""
    holders = (piece for piece in upload if piece.is_work and f"{path}/".startswith(f"{piece.name}/"))
    return next(holders, upload[0]).student


def _dated_by(
    newest_first: Sequence[UploadedItem], suppliers: Mapping[str, Submitter], files: Files, outline: Outline
) -> Submitter | None:
    if len({(piece.student.submitted, piece.student.late) for piece in newest_first}) == 1:
        return None
    from grader.intake.find_work import graded_files

    with_code = {suppliers.get(path) for path in graded_files(files, outline)}
    return next((piece.student for piece in newest_first if piece.student in with_code), None)


def _add_missing(
    files: dict[str, bytes], earlier: Files, source: str, outline: Outline, budget: SizeBudget
) -> tuple[dict[str, str], list[str]]:
    """Add to ``files`` the earlier files that it lacks.

    Returns the old path of each by its new one, and sentences that say what was done.
    """
    have = {_kind_of(path) for path, data in files.items() if not left_out(data)}
    have.update(map(_kind_of, outline.given))
    lacking = {
        path: data for path, data in earlier.items() if _kind_of(path) not in have and not left_out(data)
    }
    if not lacking:
        return {}, []
    budget.spend(files=len(lacking), size=sum(map(len, lacking.values())))
    defined = _defines(files, outline)
    # Beside the newest code, so that imports between the two work.
    folder = min((path[: path.rfind("/") + 1] for path in files if is_code_name(path)), key=len, default="")
    old_folder = min(
        (path[: path.rfind("/") + 1] for path in earlier if is_code_name(path)), key=len, default=""
    )
    taken, replaced = {}, []
    for path, data in lacking.items():
        names = _defines({path: data}, outline) if is_code_name(path) else set()
        if names and names <= defined:
            # Under its proper name, the old file would win against the newer work.
            replaced.append(quoted(path))
        else:
            place = unclashed(folder + path.removeprefix(old_folder), files)
            files[place], taken[place] = data, path
    paths = listed(map(quoted, taken.values()))
    said = [f"Took {paths} from {source}, as the newest upload has no such file."] if taken else []
    if replaced:
        said.append(f"Left out {listed(replaced)} from {source}, as a newer file defines the same names.")
    return taken, said


def _kind_of(path: str) -> str:
    """``lab/Nim (2).py`` is another copy of ``nim.py``."""
    return _COPY_SUFFIX.sub(r"\1", path.rpartition("/")[2].casefold(), count=1)


def _defines(files: Files, outline: Outline) -> set[str]:
    from grader.intake.find_work import find_work

    try:
        return set(find_work(files, outline).homes)
    except NotGradable:
        return set()
