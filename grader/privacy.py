"""Keeping grades and solutions from the other users of a machine."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class StaffRights:
    """Who may use a file: its owner, and perhaps a group of staff. Never anybody else."""

    group_mode: int = 0
    """The group's bits of a folder's mode, such as ``0o070``."""
    group: int = -1

    @classmethod
    def inside(cls, folder: Path) -> "StaffRights":
        """A folder is prepared for staff if it is setgid, or gives its group more than it gives everybody."""
        folder = folder.resolve()
        folder = next(each for each in (folder, *folder.parents) if each.exists())
        status = folder.stat()
        group_mode, others_mode = status.st_mode & 0o070, status.st_mode & 0o007
        is_prepared = status.st_mode & stat.S_ISGID or (group_mode >> 3) & ~others_mode
        # On macOS a home folder is open to its group, and every user is in that group.
        if not is_prepared or folder == Path("~").expanduser().resolve():
            return cls()
        return cls(group_mode, status.st_gid)

    def apply(self, path: Path) -> None:
        """Does nothing to somebody else's file, or on a disk that has no permissions."""
        with suppress(OSError):
            if self.group_mode:
                os.chown(path, -1, self.group)
        with suppress(OSError):
            if path.is_dir():
                path.chmod(0o700 | (self.group_mode | stat.S_ISGID if self.group_mode else 0))
            else:
                path.chmod(0o600 | self.group_mode & 0o060)

    def make_folder(self, path: Path) -> None:
        """With any missing parents. One that is there already is left as it is."""
        if not path.is_dir():
            self.make_folder(path.parent)
            path.mkdir(0o700, exist_ok=True)
            self.apply(path)

    def make_file(self, path: Path) -> None:
        """An empty one, which was at no moment open to others."""
        if not path.exists():
            path.touch(0o600)
            self.apply(path)
