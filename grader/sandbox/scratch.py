"""The child's scratch folder: making it, measuring it, and emptying it of whatever the child left."""

# These run between every two children, where pathlib's objects cost more than the system calls.
# ruff: noqa: PTH101, PTH102, PTH104, PTH106, PTH108, PTH118, PTH120, PTH208

import os
import stat
import sys
import time

LARGEST_FILE = 16 << 20
MOST_BYTES = 32 << 20
MOST_ENTRIES = 5000
_LEAST_ROOM = 8 << 20  # for the copy of the submission


def create(*places: str) -> str:
    """A new private folder, in the first of ``places`` that takes one."""
    failures = []
    for place in places:
        folder = os.path.join(os.path.realpath(place), f"grader-{os.urandom(6).hex()}")
        try:
            os.mkdir(folder, 0o700)
        except OSError as error:
            failures.append(f"{place} ({error.strerror})")
        else:
            return folder
    raise OSError(f"cannot make a scratch folder in {' or '.join(dict.fromkeys(failures))}")


def require_room(folder: str) -> None:
    """Fail now if the disk is full. Later it would look like a fault in the student's code."""
    if sys.platform != "win32":
        disk = os.statvfs(folder)
        if disk.f_blocks and disk.f_bfree * disk.f_frsize < _LEAST_ROOM:
            raise OSError(f"no space is left in {os.path.dirname(folder)}")


def overflows(folder: str) -> bool:
    size = count = latest = 0
    waiting = [_literal(folder)]
    while waiting:
        try:
            with _listing(waiting.pop()) as entries:
                for entry in entries:
                    count += 1
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
                    else:
                        size += (latest := _size(entry))
                    if size > MOST_BYTES or count > MOST_ENTRIES or latest > LARGEST_FILE:
                        return True
        except (FileNotFoundError, NotADirectoryError):
            continue  # the child is still at work
        except OSError:
            return True  # locked, or nested beyond any path: either could hide any amount
    return False


def empty(folder: str) -> None:
    """Empty a folder once the child is dead, whatever its depth and modes. Links are not followed."""
    folder = _literal(folder)
    if not _unlink_or_unlock(folder):
        raise NotADirectoryError(f"{folder} is no longer a folder")
    while names := os.listdir(folder):
        for name in names:
            path = os.path.join(folder, name)
            if _unlink_or_unlock(path):
                # Lifting each inner folder to the top keeps every path short.
                for inner in os.listdir(path):
                    if _unlink_or_unlock(inner := os.path.join(path, inner)):
                        os.rename(inner, os.path.join(folder, os.urandom(8).hex()))
                os.rmdir(path)


def remove(path: str) -> None:
    """Remove a file or a whole folder, if it is there."""
    path = _literal(path)
    try:
        if _unlink_or_unlock(path):
            empty(path)
            os.rmdir(path)
    except FileNotFoundError:
        pass


def _listing(folder: str) -> "os._ScandirIterator[str]":
    """Windows refuses a folder for as long as the child takes to remove it."""
    for _ in range(50 if sys.platform == "win32" else 0):
        try:
            return os.scandir(folder)
        except (FileNotFoundError, NotADirectoryError):
            raise
        except OSError:
            time.sleep(0.004)
    return os.scandir(folder)


def _size(entry: "os.DirEntry[str]") -> int:
    """On Windows, the listing's size for a file that is still open is out of date."""
    try:
        return os.lstat(entry.path).st_size
    except OSError:
        return entry.stat(follow_symlinks=False).st_size  # the child may be removing it


def _literal(path: str) -> str:
    """A full path, in the form that Windows takes as it is.

    Otherwise it cannot reach a long path, or a name such as "notes." or "CONOUT$", which a child can make.
    """
    if sys.platform != "win32" or not os.path.splitdrive(path)[0] or path.startswith("\\\\?\\"):
        return path
    path = os.path.normpath(path)
    return "\\\\?\\UNC" + path[1:] if path.startswith("\\\\") else "\\\\?\\" + path


def _unlink_or_unlock(path: str) -> bool:
    """Remove anything but a folder. True for a folder, which can now be read and changed."""
    status = os.lstat(path)
    if stat.S_ISDIR(status.st_mode) and not getattr(status, "st_reparse_tag", 0):  # a junction is a link
        os.chmod(path, 0o700)
        return True
    if os.name == "nt" and stat.S_ISREG(status.st_mode):
        os.chmod(path, 0o600)  # Windows keeps a read-only file
    os.unlink(path)
    return False
