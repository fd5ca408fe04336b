"""Writing files so that a crash or a full disk leaves the old ones whole."""

import errno
import os
import shutil
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.errors import GraderError, UsageError
from grader.privacy import StaffRights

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
        path = Path(error.filename2 or error.filename or place)
        # This is all that Windows says of a file that another program has open.
        if isinstance(error, PermissionError) and os.path.isfile(path):  # noqa: PTH113 (it never raises)
            raise UsageError(
                f"cannot replace {path} ({error.strerror}). If it is open in Excel or another program, "
                "close it there, and run the same command again. Nothing is lost."
            ) from None
        raise GraderError(f"cannot write {path}: {error.strerror}") from None


def refuse_to_replace(option: str, out: Path, inputs: Iterable[Path]) -> None:
    """Refuse an output that is one of the inputs by any name, a file inside one, or anybody's code."""
    if not out.is_file():
        return
    if out.resolve().suffix.lower() in (".py", ".ipynb", ".toml"):
        raise UsageError(f"{option} {out} would replace somebody's code or rubric. Choose another name.")
    for path in inputs:
        if path.is_file() and out.samefile(path):
            raise UsageError(f"{option} {out} would replace an input. Choose another name.")
        if path.is_dir() and out.resolve().is_relative_to(path.resolve()):
            raise UsageError(f"{option} {out} would replace a file of {path}. Choose another name.")


def save_file(path: Path, data: bytes, for_staff: bool = False) -> None:
    """Write the one file that a user named. A link is followed."""
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        # /dev/stdout may lead to an ordinary file, which is not ours to replace.
        if path.exists() and (not path.is_file() or str(path.absolute().parent) in ("/dev", "/dev/fd")):
            with path.open("ab") as stream:
                stream.write(data)
        else:
            _save({path: data}, StaffRights.inside(path.parent) if for_staff else None)


def save_folder(files: Mapping[str, bytes], out: Path, force: bool = False, for_staff: bool = False) -> None:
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
        rights = StaffRights.inside(out) if for_staff else None
        for name in files:
            if rights:
                rights.make_folder((out / name).parent)
            else:
                (out / name).parent.mkdir(parents=True, exist_ok=True)
        _save({out / name: data for name, data in files.items()}, rights)


def _save(contents: Mapping[Path, bytes], rights: StaffRights | None) -> None:
    for path in contents:
        if path.exists():
            path.open("ab").close()  # Renaming would get round a file's being read-only.
    try:
        replace_files({path.resolve(): data for path, data in contents.items()}, rights=rights)
    except OSError as error:
        if error.errno not in _CANNOT_REPLACE:
            raise
        for path, data in contents.items():
            path.write_bytes(data)
            if rights:
                rights.apply(path)


def replace_files(
    contents: Mapping[Path, bytes], scratch: Path | None = None, rights: StaffRights | None = None
) -> None:
    """No file is replaced until all are written, and each keeps its permissions unless ``rights`` are given.

    Drafts are written beside the files, or in ``scratch``, a folder on the same disk.
    """
    drafts = {
        path: (scratch or path.parent) / f".draft-{os.getpid()}-{threading.get_ident()}-{number}"
        for number, path in enumerate(contents)
    }
    try:
        for path, draft in drafts.items():
            if rights:
                rights.make_file(draft)
            with draft.open("wb") as file:
                if not rights:
                    with suppress(OSError):  # The file is new, or its disk has no permissions.
                        shutil.copymode(path, draft)
                file.write(contents[path])
        for path, draft in drafts.items():
            draft.replace(path)
    except BaseException:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
        raise
