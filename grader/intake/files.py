"""From a path to the files that were handed in, with archives opened in memory and debris dropped.

A file that cannot or may not be read keeps its name, with a ``LeftOut`` mark for contents.
To read a large zip entry by entry, use ``entry_name``, ``safe_path``, ``is_debris`` and
``archives.read_zip_entry``, or hand one submission's entries to ``read_entries``.
"""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from grader.errors import UsageError
from grader.intake.entries import FileEntry, disk_name, file_entry, folder_entries
from grader.intake.file_types import (
    LeftOut,
    archive_kind,
    is_archive_name,
    left_out,
    may_hold_work,
    most_bytes,
)
from grader.intake.limits import (
    MAX_ARCHIVE_DEPTH,
    MAX_BYTES,
    MAX_FILES,
    MAX_FOLDER_DEPTH,
    SizeBudget,
    too_much,
)
from grader.intake.names import (
    defused,
    entry_name,
    environments,
    in_environment,
    is_debris,
    repair_name,
    safe_path,
    unclashed,
)
from grader.model.submission import Files

__all__ = [
    "MAX_BYTES",
    "MAX_FILES",
    "FileEntry",
    "LeftOut",
    "entry_name",
    "is_debris",
    "read_entries",
    "read_files",
    "safe_path",
    "unpack",
]


def read_files(path: Path) -> Files:
    """Read a folder, a single file or an archive. Raises NotGradable past a limit."""
    reader = _FileCollector()
    try:
        if path.is_dir():
            reader.add(folder_entries(path, reader.budget))
        else:
            # A link given as the path itself is followed. Links inside a submission never are.
            status = path.stat()
            reader.add_only(file_entry(disk_name(path.name), path.resolve(), status))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise UsageError(f"no such file or folder: {path}") from None
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    return dict(sorted(reader.files.items()))


def unpack(files: Files) -> Files:
    """Open nested archives and drop debris: ``lab.zip`` becomes ``lab.zip/nim.py``. Idempotent."""
    return read_entries(FileEntry.holding(repair_name(name), files[name]) for name in sorted(files))


def read_entries(entries: Iterable[FileEntry]) -> Files:
    """As ``unpack``, for files that are not read yet. Only what is needed, within the limits, will be."""
    reader = _FileCollector()
    reader.add(entries)
    return dict(sorted(reader.files.items()))


def _folder_depth(path: str) -> int:
    """An opened archive is a part of the path, but is no folder."""
    folders = path.split("/")[:-1]
    return len(folders) - min(sum(map(is_archive_name, folders)), MAX_ARCHIVE_DEPTH)


class _FileCollector:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.budget = SizeBudget()
        self.archives: set[str] = set()

    def add_only(self, entry: FileEntry) -> None:
        """The one file of a submission. If it is an archive, that is the submission's folder."""
        path = safe_path(entry.name) or defused(entry.name)
        if not self._open_on_disk(path, entry, "", 0):
            self._add_file(path, entry, 0)

    def add(self, entries: Iterable[FileEntry], prefix: str = "", depth: int = 0) -> None:
        named = [(safe_path(entry.name), entry) for entry in entries]
        environment = environments(path for path, _ in named if path)
        for path, entry in named:
            if is_debris(path or entry.name) or (path and environment and in_environment(path, environment)):
                continue
            if path is None or safe_path(prefix + path) is None:
                # An over-long path cannot be kept either, and the prefix may be what makes it so.
                self._keep(defused(entry.name), LeftOut.UNSAFE.mark)
            elif _folder_depth(prefix + path) > MAX_FOLDER_DEPTH:
                raise too_much(f"{MAX_FOLDER_DEPTH} folders inside one another")
            elif not (is_archive_name(path) and self._open_on_disk(path, entry, path + "/", depth)):
                self._add_file(prefix + path, entry, depth)

    def _add_file(self, path: str, entry: FileEntry, depth: int) -> None:
        fits = entry.size <= most_bytes(path)
        if is_archive_name(path):
            self.budget.spend_on_archives(size=entry.size)
        elif fits or may_hold_work(path):
            self.budget.spend(size=entry.size)
        data = entry.read() if fits else LeftOut.TOO_LARGE.mark
        if kind := archive_kind(path, data):
            self._open(io.BytesIO(data), path, kind, unclashed(path, self.archives) + "/", depth)
        else:
            if is_archive_name(path):  # It was only named like one.
                self.budget.spend(size=entry.size)
            self._keep(path, data)

    def _open_on_disk(self, path: str, entry: FileEntry, prefix: str, depth: int) -> bool:
        """Read an archive from disk, so that its debris is never loaded. False if it is not an archive."""
        if entry.on_disk is None:
            return False
        try:
            file = entry.on_disk.open("rb")
        except OSError:
            return False
        with file:
            kind = archive_kind(path, file.read(512))
            if kind:
                file.seek(0)
                self._open(file, path, kind, prefix, depth)
        return kind is not None

    def _open(self, file: IO[bytes], path: str, kind: str, prefix: str, depth: int) -> None:
        # zipfile and tarfile take longer to import than a plain submission takes to grade.
        from grader.intake.archives import archive_entries

        if depth >= MAX_ARCHIVE_DEPTH:
            raise too_much(f"{MAX_ARCHIVE_DEPTH} archives inside one another")
        self.budget.spend_on_archives(count=1)
        self.archives.add(prefix[:-1])
        entries = archive_entries(file, path.rpartition("/")[2], kind, self.budget)
        if isinstance(entries, LeftOut):
            self._keep(path, entries.mark)
        elif not entries:
            self._keep(path, LeftOut.EMPTY_ARCHIVE.mark)
        else:
            self.add(entries, prefix, depth + 1)

    def _keep(self, path: str, data: bytes) -> None:
        self.budget.spend(files=1)
        if self.files.get(path) != data or left_out(data) is LeftOut.UNSAFE:
            self.files[unclashed(path, self.files)] = data
