"""Closing a path to one user, and opening it again. With ACLs, nobody else is affected."""

import contextlib
import errno
import fcntl
import os
import stat
import struct
import time
from binascii import crc32
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_ATTRIBUTE = "system.posix_acl_access"
_VERSION = struct.pack("<I", 2)
_ENTRY = struct.Struct("<HHI")  # kind, permissions, id
_OWNER, _USER, _OWNING_GROUP, _GROUP, _MASK, _OTHERS = 1, 2, 4, 8, 16, 32
_NO_ID = 0xFFFFFFFF
_RECORDS = Path("/run/game-grader")

_Entries = dict[tuple[int, int], int]


def is_closable(path: str) -> bool:
    try:
        return stat.S_IFMT(os.lstat(path).st_mode) in (stat.S_IFDIR, stat.S_IFREG)
    except OSError:
        return False


def close_to(user: int, path: str, undo: contextlib.ExitStack, records: Path = _RECORDS) -> None:
    """Add an entry that gives the user nothing. Where there are no ACLs, close the path to all "others".

    ``undo`` puts either back. All who close the same path must share the folder ``records``.
    """
    with _locked(path) as descriptor:
        try:
            entries = _read(descriptor)
            entries[_USER, user] = 0
            entries.setdefault((_MASK, _NO_ID), entries[_OWNING_GROUP, _NO_ID])
            _write(descriptor, entries)
            undo.callback(_reopen_to, user, path)
        except OSError as error:
            is_shared = os.fstat(descriptor).st_mode & stat.S_ISVTX
            # A folder that everybody shares, such as /tmp, is not ours to close.
            if error.errno not in (errno.EOPNOTSUPP, errno.ENOSYS) or is_shared or path == "/":
                raise
            _close_to_others(descriptor, path, undo, records)


def _close_to_others(descriptor: int, path: str, undo: contextlib.ExitStack, records: Path) -> None:
    """The servers of a batch close the same path, and only the last to end may open it.

    So the old mode goes into a record, and each server holds a shared lock while it needs the path closed.
    A record that a killed server leaves is picked up by the next run.
    """
    status = os.fstat(descriptor)
    mode, record = stat.S_IMODE(status.st_mode), records / f"{status.st_dev}-{status.st_ino}"
    if not mode & stat.S_IRWXO and not record.exists():
        return
    _lock_record(record, fcntl.LOCK_SH)
    undo.callback(_reopen_to_others, path, record)
    if mode & stat.S_IRWXO:
        record.write_bytes(b"%o" % mode)
        os.fchmod(descriptor, mode & ~stat.S_IRWXO)


def _reopen_to_others(path: str, record: Path) -> None:
    with contextlib.suppress(OSError, ValueError), _locked(path) as descriptor:
        try:
            _lock_record(record, fcntl.LOCK_EX | fcntl.LOCK_NB)  # fails while another server holds it
            mode = int(record.read_bytes(), 8)
            # A mode that somebody has set in the meantime stays.
            if stat.S_IMODE(os.fstat(descriptor).st_mode) == mode & ~stat.S_IRWXO:
                os.fchmod(descriptor, mode)
            record.unlink()
        finally:
            _lock_record(record, fcntl.LOCK_UN)


def _lock_record(record: Path, how: int) -> None:
    """Each record's lock is one byte of one file, since a server has few descriptors to spare."""
    fcntl.lockf(_lock_file(record.parent), how, 1, crc32(record.name.encode()) >> 1)


@cache
def _lock_file(records: Path) -> int:
    records.mkdir(0o700, exist_ok=True)
    return os.open(records / "lock", os.O_RDWR | os.O_CREAT, 0o600)


def _reopen_to(user: int, path: str) -> None:
    with contextlib.suppress(OSError), _locked(path) as descriptor:  # it may have gone
        entries = _read(descriptor)
        if entries.pop((_USER, user), None) is None:
            return
        if not any(kind in (_USER, _GROUP) for kind, _ in entries):
            entries[_OWNING_GROUP, _NO_ID] &= entries.pop((_MASK, _NO_ID))
        _write(descriptor, entries)  # the kernel turns the three plain entries back into a mode


@contextlib.contextmanager
def _locked(path: str) -> Iterator[int]:
    """Open and lock a path, since all the servers of a batch edit the same ACLs at the same moment."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        for _ in range(200):  # a lock that is held for longer is some other program's
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(0.005)
        yield descriptor
    finally:
        os.close(descriptor)


def _read(descriptor: int) -> _Entries:
    try:
        stored = os.getxattr(descriptor, _ATTRIBUTE)[len(_VERSION) :]
    except OSError as error:
        if error.errno != errno.ENODATA:
            raise
        mode = os.fstat(descriptor).st_mode
        places = {_OWNER: 6, _OWNING_GROUP: 3, _OTHERS: 0}
        return {(kind, _NO_ID): mode >> shift & 7 for kind, shift in places.items()}
    return {(kind, who): rights for kind, rights, who in _ENTRY.iter_unpack(stored)}


def _write(descriptor: int, entries: _Entries) -> None:
    packed = (_ENTRY.pack(kind, rights, who) for (kind, who), rights in sorted(entries.items()))
    os.setxattr(descriptor, _ATTRIBUTE, _VERSION + b"".join(packed))
