"""Sorting the files of a submission into code, data, and what cannot be read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.intake.encoding import decode_text, tidy_code
from grader.intake.exports import exported_cells, is_export
from grader.intake.file_types import (
    LeftOut,
    foreign_kind,
    is_archive_name,
    is_code_name,
    is_notebook_name,
    left_out,
    may_hold_work,
)
from grader.intake.imports import outwards, parent
from grader.intake.limits import MAX_CODE_BYTES, MAX_FILES, MB, too_much
from grader.intake.names import defused, safe_path
from grader.intake.notebooks import JoinedCells, NotANotebook, join_cells, read_notebook
from grader.intake.scan import How
from grader.intake.scripts import Script
from grader.model.submission import Files, Outline

# Documents: any code in them is a quotation, and is never graded.
_PROSE = (".md", ".markdown", ".rst", ".tex", ".html", ".htm", ".csv", ".log", ".diff", ".patch")
_WEB_PAGE = re.compile(r"\s*<(?:!doctype|html|\?xml|head|body|meta|!--)", re.IGNORECASE)
_JSON_OBJECT = re.compile(r'\s*\{\s*"')


@dataclass(frozen=True)
class UnreadFile:
    path: str
    why: str
    """Continues a sentence that begins with the file's name."""
    may_hold_work: bool
    is_empty: bool
    is_too_large: bool


class _Reason(NamedTuple):
    why: str
    is_empty: bool = False


@dataclass
class SortedFiles:
    scripts: list[Script] = field(default_factory=list)
    data: dict[str, bytes] = field(default_factory=dict)
    unread: list[UnreadFile] = field(default_factory=list)
    code_size: int = 0

    def add(self, script: Script) -> None:
        self.code_size += len(script.text.encode())
        if self.code_size > MAX_CODE_BYTES:
            raise too_much(f"{MAX_CODE_BYTES // MB} MB of code")
        if len(self.scripts) >= MAX_FILES:
            raise too_much(f"{MAX_FILES:,} files")
        self.scripts.append(script)


def sort_files(files: Files, outline: Outline) -> SortedFiles:
    contents = SortedFiles()
    names = [name for wanted in outline.wanted for name in (wanted.name, *wanted.spellings)]
    for path, data in files.items():
        if not path.lower().endswith(".pyz") and (reason := _take(path, data, names, contents)):
            is_hidden = left_out(data) in (LeftOut.LINK, LeftOut.UNREADABLE, LeftOut.DAMAGED)
            is_folder = is_hidden and "." not in path.rpartition("/")[2]
            may_be_work, is_too_large = may_hold_work(path) or is_folder, left_out(data) is LeftOut.TOO_LARGE
            contents.unread.append(UnreadFile(path, reason.why, may_be_work, reason.is_empty, is_too_large))
    # The self-check writes a zip beside itself, which goes stale as the student works on.
    checks = {path[: path.rfind("/") + 1] for path in files if path.lower().endswith(".pyz")}
    for script in contents.scripts:
        script.aside = script.signs_in_name(outline.skeleton)
        if any(
            is_archive_name(folder[:-1]) and parent(folder) in checks for folder in outwards(script.folder)
        ):
            script.aside += 1
    return contents


def _take(path: str, data: bytes, names: list[str], contents: SortedFiles) -> _Reason | None:
    """Add one file to the contents. Returns the reason if it cannot be used."""
    if reason := left_out(data):
        return _Reason(reason.value, is_empty=reason is LeftOut.EMPTY_ARCHIVE)
    if kind := foreign_kind(data):
        return _Reason(f"is {kind}")
    if not is_code_name(path):
        if _take_if_work(path, data, names, contents):
            return None
        if may_hold_work(path):
            return (
                _Reason("is not an archive that can be opened")
                if data
                else _Reason("is empty", is_empty=True)
            )
        contents.data[path] = data
        return None
    text = tidy_code(decode_text(data))
    if not text.strip() and not path.endswith("__init__.py"):
        return _Reason("is empty", is_empty=True)
    if _WEB_PAGE.match(text):
        return _Reason("is a web page")
    if text.startswith("{\\rtf") or _is_binary(text):
        return _Reason("is not plain text")
    if is_notebook_name(path) or _is_notebook(text):
        why = _take_notebook(path, text, contents)
        return None if why is None or _take_if_work(path, data, names, contents) else why
    if is_export(text):
        _add_cells(path, join_cells(exported_cells(text)), contents)
    else:
        contents.add(Script(path, text, path))
    return None


def _take_if_work(path: str, data: bytes, names: list[str], contents: SortedFiles) -> bool:
    """A file that is not named as code counts as code when it defines something that was asked for."""
    if path.lower().endswith(_PROSE) or _is_binary(decode_text(data[:2000])):
        return False
    text = tidy_code(decode_text(data))
    if not any(f"class {name}" in text or f"def {name}" in text for name in names):
        return False
    if _is_notebook(text):
        return not is_notebook_name(path) and _take_notebook(path, text, contents) is None
    script = Script(path, text, path)
    # Added before it is scanned, so that the limit on code also bounds how much text is scanned.
    contents.add(script)
    if any(found.how is How.DEFINED for name in names for found in script.scan.bindings.get(name, ())):
        return True
    contents.scripts.pop()
    return False


def _take_notebook(path: str, text: str, contents: SortedFiles) -> _Reason | None:
    try:
        written = read_notebook(text)
    except NotANotebook as error:
        return _Reason(str(error))
    if not any(joined.cells for joined in written.values()):
        return _Reason("has no code cells", is_empty=True)
    _add_cells(path, written, contents)
    return None


def _add_cells(path: str, written: Mapping[str, JoinedCells], contents: SortedFiles) -> None:
    folder = path[: path.rfind("/") + 1]
    for name, joined in written.items():
        place = folder + (safe_path(name) or defused(name)) if name else path
        if name and not name.lower().endswith(".py"):
            contents.data[place] = joined.text.encode()
        elif joined.cells:
            contents.add(Script(place, joined.text, path, tuple(joined.cells), tuple(written[""].not_run)))


def _is_notebook(text: str) -> bool:
    return bool(_JSON_OBJECT.match(text)) and '"cell_type"' in text


def _is_binary(text: str) -> bool:
    """A stray NUL in real code is only a syntax error."""
    head = text[:2000]
    return sum(map(head.count, "\0\1\2\3\4\5\6\7\x0e\x0f\x10\x11")) > max(3, len(head) / 50)
