"""Writing files so that a crash or a full disk leaves the old ones whole, and keeping other runs out."""

import errno
import os
import shutil
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.errors import GraderError, UsageError

_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# A file in a folder that is closed to us, or one that is mounted into a container, can only be overwritten.
_CANNOT_REPLACE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY)


@contextmanager
def writing_to(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in _FULL:
            raise GraderError(
                f"the disk that holds {place} is full ({error.strerror}). "
                "Nothing written earlier is harmed: free some space and run the same command again."
            ) from None
        raise GraderError(
            f"cannot write {error.filename2 or error.filename or place}: {error.strerror}"
        ) from None


def save_file(path: Path, data: bytes) -> None:
    """Write the one file that a user named. A link is followed."""
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        # /dev/stdout may lead to an ordinary file, which is not ours to replace.
        if path.exists() and (not path.is_file() or str(path.absolute().parent) in ("/dev", "/dev/fd")):
            with path.open("ab") as stream:
                stream.write(data)
        else:
            _save({path: data})


def save_folder(files: Mapping[str, bytes], out: Path, force: bool = False) -> None:
    """Refuses, before it writes anything, to replace a file that differs: it may be somebody's work."""
    if out.exists() and not out.is_dir():
        raise UsageError(f"{out} is a file. Name a folder.")
    changed = [
        name for name, data in files.items() if (out / name).exists() and (out / name).read_bytes() != data
    ]
    if changed and not force:
        raise UsageError(
            f"{out} already has a different {', '.join(changed)}. Use another folder, or --force to replace."
        )
    with writing_to(out):
        for name in files:
            (out / name).parent.mkdir(parents=True, exist_ok=True)
        _save({out / name: data for name, data in files.items()})


def _save(contents: Mapping[Path, bytes]) -> None:
    for path in contents:
        if path.exists():
            path.open("ab").close()  # Renaming would get round a file's being read-only.
    try:
        replace_files({path.resolve(): data for path, data in contents.items()})
    except OSError as error:
        if error.errno not in _CANNOT_REPLACE:
            raise
        for path, data in contents.items():
            path.write_bytes(data)


def replace_files(contents: Mapping[Path, bytes | Iterator[bytes]], scratch: Path | None = None) -> None:
    """No file is replaced until all are written, and each keeps its permissions.

    Drafts are written beside the files, or in ``scratch``, a folder on the same disk.
    """
    drafts = {
        path: (scratch or path.parent) / f".draft-{os.getpid()}-{threading.get_ident()}-{number}"
        for number, path in enumerate(contents)
    }
    try:
        for path, draft in drafts.items():
            with draft.open("wb") as file:
                with suppress(OSError):  # The file is new, or its disk has no permissions.
                    shutil.copymode(path, draft)
                file.writelines([data] if isinstance(data := contents[path], bytes) else data)
        for path, draft in drafts.items():
            draft.replace(path)
    except BaseException:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
        raise


@contextmanager
def locked(path: Path, folder: Path, wait: bool = False) -> Iterator[None]:
    """The system drops the lock when its process ends, so a killed run leaves none behind."""
    with path.open("ab") as file:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_LOCK if wait else msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except (BlockingIOError, PermissionError):
            raise UsageError(f"another run is using {folder}. Wait until it ends.") from None
        except OSError:
            pass  # Some network disks have no locks, which is no reason not to grade.
        yield
