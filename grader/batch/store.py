"""The work that was graded, and what the checks made of it. Nothing here is ever deleted."""

import gzip
import io
import json
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from grader.assignment.cache import digest
from grader.batch.fingerprint import work_digest
from grader.batch.safe_writes import replace_files, writing_to
from grader.downloads.merge_uploads import Upload
from grader.model.codec import decode, encode
from grader.model.plan import Plan
from grader.model.result import Result

_INDEX = "upload.json"
UNREADABLE = (OSError, EOFError, ValueError, TypeError, KeyError, zlib.error, zipfile.BadZipFile)


class Store:
    """Each file is named by a digest and appears whole, so a batch and any number of desks can share it."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def keep_work(self, upload: Upload) -> str:
        key = work_digest(upload)
        if not (self._path / f"{key}.zip").exists():
            data = io.BytesIO()
            # A student's names may not be fit for a zip, so the entries are numbered.
            with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                index = {"paths": list(upload.files), **encode(replace(upload, files={}, dated_by=None))}
                archive.writestr(_INDEX, json.dumps(index))
                for number, contents in enumerate(upload.files.values()):
                    archive.writestr(str(number), contents)
            self._write(f"{key}.zip", data.getvalue())
        return key

    def work(self, key: str) -> Upload | None:
        with suppress(*UNREADABLE), zipfile.ZipFile(self._path / f"{key}.zip") as archive:
            index = json.loads(archive.read(_INDEX))
            files = {path: archive.read(str(number)) for number, path in enumerate(index["paths"])}
            return replace(decode(Upload, index), files=files)
        return None

    def keep_result(self, student: str, grading: str, work: str, packed: bytes) -> None:
        self._write(_result_name(student, grading, work), packed)

    def has_result(self, student: str, grading: str, work: str) -> bool:
        return (self._path / _result_name(student, grading, work)).exists()

    def result(self, student: str, grading: str, work: str) -> Result | None:
        """Before any adjustment."""
        with suppress(*UNREADABLE):
            return decode(Result, self._unpacked(_result_name(student, grading, work)))
        return None

    def keep_plan(self, grading: str, plan: Plan) -> None:
        if not (self._path / f"{grading}.plan.gz").exists():
            self._write(f"{grading}.plan.gz", pack(plan))

    def plan(self, grading: str) -> Plan | None:
        with suppress(*UNREADABLE):
            return decode(Plan, self._unpacked(f"{grading}.plan.gz"))
        return None

    def keep_file(self, data: bytes) -> str:
        key = digest([data])
        if not (self._path / f"{key}.csv").exists():
            self._write(f"{key}.csv", data)
        return key

    def file(self, key: str) -> bytes:
        return (self._path / f"{key}.csv").read_bytes()

    def _unpacked(self, name: str) -> object:
        return json.loads(gzip.decompress((self._path / name).read_bytes()))

    def _write(self, name: str, data: bytes) -> None:
        with writing_to(self._path):
            replace_files({self._path / name: data})


def pack(value: Result | Plan) -> bytes:
    return gzip.compress(json.dumps(encode(value)).encode(), 1, mtime=0)


def _result_name(student: str, grading: str, work: str) -> str:
    return f"{digest((student, grading, work))}.json.gz"
