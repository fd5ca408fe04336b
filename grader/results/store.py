"""The work that was graded, and what the checks made of it. Nothing here is ever deleted."""

import io
import json
import zipfile
from dataclasses import replace

from grader.cache import digest
from grader.model.codec import decode, encode
from grader.model.plan import Plan
from grader.model.result import Result, Status
from grader.results.database import Database, is_whole, pack, unpack
from grader.results.fingerprint import work_digest
from grader.sites.downloads.merge_uploads import Upload

_INDEX = "upload.json"
_WORTH_DEFLATING = 1000  # bytes


class Store:
    """A damaged file reads as a missing one, so the next batch makes it again."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def write(self, name: str, data: bytes) -> None:
        self._database.put("files", name, data=data)

    def read(self, name: str) -> bytes | None:
        rows = self._database.run("SELECT data, digest FROM files WHERE name = ?", name)
        return rows[0][0] if rows and is_whole(*rows[0]) else None

    def stamp(self, name: str) -> str:
        """Changes when the file does."""
        return repr(self._database.run("SELECT digest, length(data) FROM files WHERE name = ?", name))

    def keep_work(self, upload: Upload) -> str:
        key = work_digest(upload)
        if self.read(f"{key}.zip") is None:
            data = io.BytesIO()
            # A student's names may not be fit for a zip, so the entries are numbered.
            with zipfile.ZipFile(data, "w", compresslevel=1) as archive:
                index = {"paths": list(upload.files), **encode(replace(upload, files={}, dated_by=None))}
                archive.writestr(_INDEX, json.dumps(index))
                for number, contents in enumerate(upload.files.values()):
                    how = zipfile.ZIP_DEFLATED if len(contents) > _WORTH_DEFLATING else zipfile.ZIP_STORED
                    archive.writestr(str(number), contents, how)
            self.write(f"{key}.zip", data.getvalue())
        return key

    def work(self, key: str) -> Upload | None:
        data = self.read(f"{key}.zip")
        if data is None:
            return None
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            index = json.loads(archive.read(_INDEX))
            files = {path: archive.read(str(number)) for number, path in enumerate(index["paths"])}
        return replace(decode(Upload, index), files=files)

    def keep_result(self, student: str, grading: str, work: str, packed: bytes) -> None:
        self.write(_result_name(student, grading, work), packed)

    def has_result(self, student: str, grading: str, work: str) -> bool:
        return self.read(_result_name(student, grading, work)) is not None

    def result(self, student: str, grading: str, work: str) -> Result | None:
        """Before any adjustment."""
        data = self.read(_result_name(student, grading, work))
        return None if data is None else unpack(Result, data)

    def needs_grading(self, student: str, grading: str, work: str) -> bool:
        """Whether there is no result, or one that another try might change."""
        known = self.result(student, grading, work)
        return known is None or known.status is Status.GRADER_ERROR or known.was_cut_short

    def keep_plan(self, grading: str, plan: Plan) -> None:
        if self.read(f"{grading}.plan.gz") is None:
            self.write(f"{grading}.plan.gz", pack(plan))

    def plan(self, grading: str) -> Plan | None:
        data = self.read(f"{grading}.plan.gz")
        return None if data is None else unpack(Plan, data)

    def keep_sheet(self, data: bytes) -> str:
        key = digest([data])
        if self.sheet(key) is None:
            self.write(f"{key}.csv", data)
        return key

    def sheet(self, key: str) -> bytes | None:
        return self.read(f"{key}.csv")


def _result_name(student: str, grading: str, work: str) -> str:
    return f"{digest((student, grading, work))}.json.gz"
