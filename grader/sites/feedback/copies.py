"""A copy of a student's file with the feedback in it, which still opens as the same kind of file."""

import io
import json
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import suppress

from grader.intake.encoding import decode_text
from grader.intake.file_types import foreign_kind, is_code_name, is_notebook_name, left_out
from grader.intake.names import unclashed
from grader.intake.own_feedback import CELL_END, RULE, SCRIPT_END, TITLE
from grader.model.submission import Files
from grader.sites.feedback.route import PAGE

_TAR_NAME = re.compile(r"\.(?:tar\.?|t)(gz|bz2|xz|)\Z")


def copy_with_feedback(name: str, files: Files, letter: str, page: bytes, is_code: bool) -> bytes | None:
    """None if the file called ``name`` cannot hold feedback. ``is_code`` says that it was read as Python."""
    inside = {path.removeprefix(f"{name}/"): files[path] for path in files if path.startswith(f"{name}/")}
    if inside:
        return _archive(name, inside, letter, page)
    data = files.get(name)
    if data is None or left_out(data) or foreign_kind(data):
        return None
    text = decode_text(data)
    notebook = _notebook(text, letter)
    if notebook or is_notebook_name(name):
        return notebook
    return _script(text, letter) if is_code or is_code_name(name) else None


def zipped(files: Iterable[tuple[str, bytes]], comment: bytes = b"") -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = comment
        for name, contents in files:
            archive.writestr(name, contents)
    return data.getvalue()


def _script(code: str, letter: str) -> bytes:
    """The feedback comes first. That also puts any coding line out of force, as it must be in UTF-8."""
    lines = [RULE, TITLE, "", *letter.splitlines(), ""]
    lines += (SCRIPT_END.format(len(lines) + 3), RULE)
    comments = "".join(f"# {line}".rstrip() + "\n" for line in lines)
    return f"{comments}\n{code}".encode(errors="replace")


def _notebook(text: str, letter: str) -> bytes | None:
    # Inside a fence that it cannot close, no text is taken for Markdown or HTML.
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", letter))])
    source = f"## {TITLE}\n\n{fence}text\n{letter}\n{fence}\n\n{CELL_END}"
    cell = {"cell_type": "markdown", "metadata": {}, "source": source.splitlines(keepends=True)}
    with suppress(ValueError, RecursionError, TypeError, LookupError, AttributeError):
        notebook = json.loads(text, strict=False)
        # Before version 4, the cells were kept in worksheets.
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        if (notebook.get("nbformat", 4), notebook.get("nbformat_minor", 0)) >= (4, 5):
            cell["id"] = f"feedback-{zlib.crc32(text.encode(errors='replace')):08x}"
        cells.insert(0, cell)
        return json.dumps(notebook, indent=1).encode()
    return None


def _archive(name: str, inside: Files, letter: str, page: bytes) -> bytes | None:
    """Packed anew from what was read, so without debris and without any file that was over a limit."""
    files = {path: data for path, data in inside.items() if not left_out(data)}
    tops = {path.partition("/")[0] for path in files}
    files[unclashed("feedback.txt", tops)] = f"{letter}\n".encode()
    files[unclashed(PAGE, tops)] = page
    if name.lower().endswith(".zip"):
        return zipped(files.items())
    if not (ending := _TAR_NAME.search(name.lower())):
        return None
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=f"w:{ending[1]}") as archive:  # type: ignore[call-overload]
        for path, contents in files.items():
            member = tarfile.TarInfo(path)
            member.size = len(contents)
            archive.addfile(member, io.BytesIO(contents))
    return data.getvalue()
