"""The cells of an .xlsx or .ods file, as text."""

import io
import json
import subprocess
import sys
import zipfile

from grader.errors import UsageError
from grader.model.text import one_line
from grader.sites.gradebooks import workbook_process

_MOST_UNPACKED = 100_000_000
_MOST_SECONDS = 20
_FORMS = {"xl/workbook.xml": "xlsx", "content.xml": "ods"}


def read_workbook(name: str, data: bytes) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet, by its name."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except Exception:  # zipfile raises nearly every kind on a damaged file.
        raise _unreadable(name, "it is cut off or damaged") from None
    if sum(info.file_size for info in archive.infolist()) > _MOST_UNPACKED:
        raise _unreadable(name, f"it unpacks to over {_MOST_UNPACKED // 1_000_000} MB")
    form = next((_FORMS[part] for part in archive.namelist() if part in _FORMS), None)
    if form is None:
        raise _unreadable(name, "it is some other kind of zip")
    try:
        command = [sys.executable, workbook_process.__file__, form]
        done = subprocess.run(command, input=data, capture_output=True, timeout=_MOST_SECONDS, check=True)
    except subprocess.TimeoutExpired:
        raise _unreadable(name, f"it takes over {_MOST_SECONDS} s to read") from None
    except subprocess.CalledProcessError as error:
        if error.returncode == workbook_process.OUT_OF_MEMORY:
            raise _unreadable(name, "it is too large") from None
        last_line = error.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise _unreadable(name, last_line) from None
    sheets: dict[str, list[list[str]]] = json.loads(done.stdout)
    return sheets


def _unreadable(name: str, why: str) -> UsageError:
    return UsageError(
        f"cannot read {name} as an .xlsx or .ods workbook: {one_line(why, 200)}. Save the sheet as CSV."
    )
