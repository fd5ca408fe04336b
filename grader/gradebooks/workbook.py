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
# The library gives 0.85 for a cell that shows 85%, and nothing for #N/A. It does not say which those are.
_ODS_PERCENTAGE = b'value-type="percentage"'
_ERROR_CELL = re.compile(
    rb'<c [^<>]{0,100}\bt="e"|value-type="error"'
    # A script that writes a formula saves no value for it.
    rb'|<c (?![^<>]{0,100}t="str")[^<>]{0,100}><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)
_FORMAT_NUMBER = re.compile(r'numFmtId="(\d+)"')
_BUILT_IN_PERCENTAGES = ("9", "10")


@dataclass(frozen=True)
class Workbook:
    sheets: dict[str, list[list[str]]]
    """The visible ones, by name."""
    has_percentages: bool
    has_errors: bool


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
    percentages = errors = False
    for info in archive.infolist():
        if info.filename == "xl/styles.xml":
            percentages |= _has_percent_style(read_zip_entry(archive, info))
        elif info.filename == "content.xml" or info.filename.startswith("xl/worksheets/"):
            cells = read_zip_entry(archive, info)
            percentages |= _ODS_PERCENTAGE in cells
            errors |= bool(_ERROR_CELL.search(cells))
    return Workbook(answer["sheets"], percentages, errors)


def _has_percent_style(styles: bytes) -> bool:
    """Only the styles that cells have count. A spreadsheet program also lists others that it offers."""
    used = styles.partition(b"cellXfs")[2].partition(b"cellXfs")[0].decode(errors="replace")
    formats = re.findall(r"<(?:\w+:)?numFmt [^<>]{0,500}%[^<>]{0,500}>", styles.decode(errors="replace"))
    percent = {*_BUILT_IN_PERCENTAGES, *_FORMAT_NUMBER.findall("".join(formats))}
    return not percent.isdisjoint(_FORMAT_NUMBER.findall(used))


def _unreadable(name: str, why: str) -> UsageError:
    return UsageError(
        f"cannot read {name} as an .xlsx or .ods workbook: {one_line(why, 200)}. Save the sheet as CSV."
    )
