"""The cells of an .xlsx or .ods file, as text."""

import io
import json
import re
import subprocess
import sys
import zipfile
from dataclasses import dataclass

from grader.errors import UsageError
from grader.gradebooks import workbook_process
from grader.intake.archives import read_zip_entry
from grader.model.text import one_line

_MOST_UNPACKED = 100_000_000
_MOST_SECONDS = 20
# The library gives 0.85 for a cell that shows 85%, and does not say which cells those are.
_PERCENT_FORMAT = {
    "xl/styles.xml": re.compile(rb'<xf [^<>]{0,500}numFmtId="(?:9|10)"|formatCode="[^"%]{0,500}%'),
    "content.xml": re.compile(rb'value-type="percentage"'),
}


@dataclass(frozen=True)
class Workbook:
    sheets: dict[str, list[list[str]]]
    """The visible ones, by name."""
    has_percentages: bool


def read_workbook(name: str, data: bytes) -> Workbook:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except Exception:  # zipfile raises nearly every kind on a damaged file.
        raise _unreadable(name, "it is cut off or damaged") from None
    if sum(info.file_size for info in archive.infolist()) > _MOST_UNPACKED:
        raise _unreadable(name, f"it unpacks to over {_MOST_UNPACKED // 1_000_000} MB")
    try:
        command = [sys.executable, workbook_process.__file__]
        done = subprocess.run(command, input=data, capture_output=True, timeout=_MOST_SECONDS, check=True)
    except subprocess.TimeoutExpired:
        raise _unreadable(name, f"it takes over {_MOST_SECONDS} s to read") from None
    except subprocess.CalledProcessError as error:
        said = error.stderr.decode(errors="replace")
        is_large = "memory" in said.casefold()
        raise _unreadable(name, "it is too large" if is_large else said.strip().rpartition("\n")[2]) from None
    answer = json.loads(done.stdout)
    if "fault" in answer:
        raise _unreadable(name, answer["fault"])
    parts = (archive.getinfo(part) for part in _PERCENT_FORMAT if part in archive.namelist())
    percent = any(_PERCENT_FORMAT[info.filename].search(read_zip_entry(archive, info)) for info in parts)
    return Workbook(answer["sheets"], percent)


def _unreadable(name: str, why: str) -> UsageError:
    return UsageError(
        f"cannot read {name} as an .xlsx or .ods workbook: {one_line(why, 200)}. Save the sheet as CSV."
    )
