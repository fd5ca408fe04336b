"""One name in a folder or an archive, not yet read, and the listing of a folder."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from grader.intake.file_types import LeftOut
from grader.intake.limits import MAX_FOLDER_DEPTH, SizeBudget, too_much
from grader.intake.names import environments, in_environment, is_debris, repair_name, safe_path

# A file can turn into a link or a FIFO between being listed and being opened.
_OPEN_FLAGS = sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


@dataclass(frozen=True)
class FileEntry:
    name: str
    """As ``repair_name`` gives it. It may still lead outside the submission: see ``safe_path``."""
    size: int
    read: Callable[[], bytes]
    """At most ``size`` bytes of contents, or the mark of a reason why they were left out."""
    on_disk: Path | None = None

    @staticmethod
    def left_out(name: str, reason: LeftOut) -> "FileEntry":
        return FileEntry(name, 0, lambda: reason.mark)

    @staticmethod
    def holding(name: str, data: bytes) -> "FileEntry":
        return FileEntry(name, len(data), lambda: data)


def as_unpacked(entries: Iterable[FileEntry]) -> list[FileEntry]:
    """An archive that was added to can hold one path twice. Unpacking it leaves the later entry."""
    return list({safe_path(entry.name) or entry.name: entry for entry in entries}.values())


def disk_name(name: str) -> str:
    """A file name from the operating system, decoded in the same way whatever the locale."""
    return repair_name(os.fsencode(name).decode("utf-8", "surrogateescape"))


def file_entry(name: str, path: Path, status: os.stat_result) -> FileEntry:
    if stat.S_ISLNK(status.st_mode):
        return FileEntry.left_out(name, LeftOut.LINK)
    if not stat.S_ISREG(status.st_mode):
        return FileEntry.left_out(name, LeftOut.SPECIAL)
    return FileEntry(name, status.st_size, partial(_read, path, status.st_size), path)


def folder_entries(folder: Path, budget: SizeBudget, prefix: str = "") -> Iterator[FileEntry]:
    """Every file below a folder, in a fixed order. Neither links nor debris are entered."""
    if prefix.count("/") > MAX_FOLDER_DEPTH:
        raise too_much(f"{MAX_FOLDER_DEPTH} folders inside one another")
    found = []
    with os.scandir(folder) as listing:
        for item in listing:
            budget.spend(entries=1)
            found.append((prefix + disk_name(item.name), os.fsencode(item.name), folder / item.name))
    environment = environments(name for name, _, _ in found)
    for name, _, path in sorted(found):
        if is_debris(name) or (environment and in_environment(name, environment)):
            continue
        try:
            status = path.lstat()
            # Windows reports a junction as a folder, though it leads elsewhere as a link does.
            if getattr(status, "st_reparse_tag", 0) == 0xA0000003:
                yield FileEntry.left_out(name, LeftOut.LINK)
            elif stat.S_ISDIR(status.st_mode):
                yield from folder_entries(path, budget, name + "/")
            else:
                yield file_entry(name, path, status)
        except OSError:
            yield FileEntry.left_out(name, LeftOut.UNREADABLE)


def _read(path: Path, size: int) -> bytes:
    try:
        with os.fdopen(os.open(path, os.O_RDONLY | _OPEN_FLAGS), "rb") as file:
            return file.read(size) or b""
    except OSError:
        return LeftOut.UNREADABLE.mark
