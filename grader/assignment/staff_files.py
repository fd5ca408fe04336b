"""Keeping an assignment's files safe while a command writes: from being replaced, and from other users."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.assignment.rubric import Rubric
from grader.errors import UsageError


def refuse_to_write_over(rubric: Rubric, outputs: Iterable[Path]) -> None:
    """A new file in its folders is refused too, since the next handout or plan would take it in."""
    inputs = [*(document.path for document in rubric.documents), *rubric.references, *rubric.templates]
    for output in outputs:
        real = output.resolve()
        for place in filter(Path.exists, (real, *real.parents)):
            if taken := next(filter(place.samefile, inputs), None):
                raise UsageError(
                    f"--out would write to {taken}, which the assignment is made from. Name another place."
                )


@contextmanager
def staff_only(paths: Sequence[Path]) -> Iterator[None]:
    """The block makes these files or folders. They, and any new folders above them, are closed to others.

    A group keeps the rights that it has in a folder that was prepared for it.
    """
    new_folders = {folder for path in paths for folder in path.resolve().parents if not folder.exists()}
    before = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(before)
    for path in sorted({*new_folders, *(path.resolve() for path in paths)}):
        own, folder = path.stat().st_mode, path.parent.stat()
        group, others = folder.st_mode & 0o070, folder.st_mode & 0o007
        is_prepared = folder.st_mode & stat.S_ISGID or group >> 3 & ~others
        with suppress(PermissionError):  # a disk without permissions, or somebody else's file
            path.chmod(own & 0o2700)
            if is_prepared:
                os.chown(path, -1, folder.st_gid)
                path.chmod(own & 0o2700 | group & own >> 3)
