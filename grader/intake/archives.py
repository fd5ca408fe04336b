"""Listing and reading zip and tar archives without trusting them. Nothing is ever written to disk.

The standard library's readers raise nearly every kind of exception on damaged input, hence the broad catches.
"""

import copy
import importlib
import io
import stat
import tarfile
import zipfile
from functools import partial
from typing import IO, cast

from grader.errors import NotGradable
from grader.intake.entries import FileEntry, as_unpacked
from grader.intake.file_types import LeftOut, archive_kind, is_archive_name, most_bytes
from grader.intake.limits import MAX_BYTES, MAX_ENTRIES, MB, SizeBudget
from grader.intake.names import entry_name, repair_name, safe_path

_MAX_ZIP_INDEX = 250 * MAX_ENTRIES
_MAX_TAR_HEADER = 16 * 1024
_LZMA_MEMORY = 256 * MB


def archive_entries(file: IO[bytes], name: str, kind: str, budget: SizeBudget) -> list[FileEntry] | LeftOut:
    """The archive's files, readable while ``file`` is open, or the reason why it cannot be listed."""
    try:
        if kind == "zip":
            return _zip_entries(file, budget)
        if kind != "tar":
            file = importlib.import_module(kind).open(file)
            is_tar = archive_kind("", file.read(512)) == "tar"
            file.seek(0)
            if not is_tar:
                name = name.rpartition(".")[0] if is_archive_name(name) else name
                data = file.read(most_bytes(name) + 1)
                budget.spend(tar_size=len(data))
                return [FileEntry.holding(name, data)]
        return _tar_entries(file, budget)
    except NotGradable:
        raise
    except ImportError:
        return LeftOut.COMPRESSION
    except Exception:
        return LeftOut.DAMAGED


def read_zip_entry(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    """At most ``info.file_size`` bytes of contents, or the mark of a reason why they were left out."""
    if stat.S_ISLNK(info.external_attr >> 16):
        return LeftOut.LINK.mark
    if info.flag_bits & 1:
        return LeftOut.ENCRYPTED.mark
    if info.compress_size > 2 * info.file_size + 1024:
        # No real zip tool writes this. A crafted zip could make many entries decompress one long stream.
        return LeftOut.DAMAGED.mark
    try:
        if info.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
            return _read_bounded(archive, info)
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            return LeftOut.COMPRESSION.mark
        with archive.open(info) as member:
            return member.read(info.file_size + 1)
    except ImportError:
        return LeftOut.COMPRESSION.mark
    except Exception:
        return LeftOut.DAMAGED.mark


def _read_bounded(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    """For these two methods zipfile decompresses without bound, whatever size the entry declares."""
    import zlib

    raw = copy.copy(info)
    raw.compress_type, raw.file_size = zipfile.ZIP_STORED, info.compress_size
    del raw.CRC
    with archive.open(raw) as member:
        packed = member.read()
    if info.compress_type == zipfile.ZIP_BZIP2:
        import bz2

        data = bz2.BZ2Decompressor().decompress(packed, info.file_size)
    else:
        import lzma

        # Zip's LZMA header is four bytes, then the five that begin a .lzma file, whose length is left open.
        stream = packed[4:9] + b"\xff" * 8 + packed[9:]
        data = lzma.LZMADecompressor(lzma.FORMAT_ALONE, _LZMA_MEMORY).decompress(stream, info.file_size)
    return data if zlib.crc32(data) == info.CRC else LeftOut.DAMAGED.mark


class _BoundedFile:
    """A file that refuses a large read, since both readers load whatever size a header claims."""

    def __init__(self, file: IO[bytes], most: int, budget: SizeBudget | None = None) -> None:
        self.file, self.most, self.budget = file, most, budget
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        if size > self.most or (size < 0 and self.budget):
            raise ValueError("a header is too large")
        if self.budget:
            # Only whole blocks count: tarfile also rereads single bytes of contents that are paid for.
            self.budget.spend(entries=size // 2048, tar_size=size - size % tarfile.BLOCKSIZE, tar_reads=1)
        return self.file.read(size)


def _zip_entries(file: IO[bytes], budget: SizeBudget) -> list[FileEntry]:
    guarded = _BoundedFile(file, _MAX_ZIP_INDEX)
    archive = zipfile.ZipFile(cast(IO[bytes], guarded))
    guarded.most = 3 * MAX_BYTES
    budget.spend(entries=len(archive.infolist()))
    named = ((entry_name(info), info) for info in archive.infolist())
    return as_unpacked(
        FileEntry(name, info.file_size, partial(read_zip_entry, archive, info))
        for name, info in named
        if not name.endswith("/") and not stat.S_ISDIR(info.external_attr >> 16)
    )


def _tar_entries(file: IO[bytes], budget: SizeBudget) -> list[FileEntry] | LeftOut:
    entries = []
    guarded = cast(IO[bytes], _BoundedFile(file, _MAX_TAR_HEADER, budget))
    archive = tarfile.TarFile(fileobj=guarded, encoding="utf-8")
    while member := archive.next():
        if member.size < 0 or archive.offset < member.offset_data:
            return LeftOut.DAMAGED
        budget.spend(entries=1, tar_size=archive.offset - member.offset_data)
        name = repair_name(member.name)
        if member.islnk() and safe_path(repair_name(member.linkname)) == safe_path(name):
            continue  # When tar is given one file twice, it stores the second as a link to the first.
        if member.issym() or member.islnk():
            entries.append(FileEntry.left_out(name, LeftOut.LINK))
        elif member.isreg() and not member.issparse():
            entries.append(FileEntry(name, member.size, partial(_read_tar_entry, file, member)))
        elif not member.isdir():
            entries.append(FileEntry.left_out(name, LeftOut.SPECIAL))
    # tarfile takes a cut-off header for the end of the archive. The real end is a block of zeros.
    file.seek(archive.offset, io.SEEK_SET)
    return as_unpacked(entries) if file.read(512) == bytes(512) else LeftOut.DAMAGED


def _read_tar_entry(file: IO[bytes], member: tarfile.TarInfo) -> bytes:
    try:
        file.seek(member.offset_data)
        data = file.read(member.size)
    except Exception:
        return LeftOut.DAMAGED.mark
    return data if len(data) == member.size else LeftOut.DAMAGED.mark
