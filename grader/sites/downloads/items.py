"""The files and folders of a download, alike on disk and in a zip. Nothing is read until it is asked for."""

import os
import stat
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from grader.errors import UsageError
from grader.intake.archives import read_zip_entry
from grader.intake.entries import FileEntry, as_unpacked, disk_name, file_entry, folder_entries
from grader.intake.file_types import LeftOut
from grader.intake.limits import SizeBudget
from grader.intake.names import entry_name

_JUNCTION = 0xA0000003


@dataclass(frozen=True, slots=True)
class DiskItem:
    name: str
    is_folder: bool
    path: str
    excluded: Path | None
    """The results folder, where that lies inside this one."""

    def children(self) -> list["Item"]:
        with os.scandir(self.path) as listing:
            found = [self._child(item) for item in listing]
        return sorted((item for item in found if not item.holds_only_results()), key=lambda item: item.name)

    def entries(self, name: str, budget: SizeBudget) -> Iterable[FileEntry]:
        """Its files, as if it were called ``name``. A folder with no name gives its contents."""
        path = Path(self.path)
        try:
            if not self.is_folder:
                status = path.lstat()
                is_link = stat.S_ISDIR(status.st_mode)
                return [FileEntry.left_out(name, LeftOut.LINK) if is_link else file_entry(name, path, status)]
            prefix = name and f"{name}/"
            if self.excluded:
                return [
                    entry for item in self.children() for entry in item.entries(prefix + item.name, budget)
                ]
            return list(folder_entries(path, budget, prefix))
        except OSError:
            return [FileEntry.left_out(name or self.name, LeftOut.UNREADABLE)]

    def holds_only_results(self) -> bool:
        return self.excluded is not None and (self.excluded == Path(self.path) or not self.children())

    def _child(self, item: os.DirEntry[str]) -> "DiskItem":
        is_folder = item.is_dir(follow_symlinks=False)
        if is_folder and os.name == "nt":
            is_folder = getattr(item.stat(follow_symlinks=False), "st_reparse_tag", 0) != _JUNCTION
        inside = self.excluded is not None and is_folder and self.excluded.is_relative_to(item.path)
        return DiskItem(disk_name(item.name), is_folder, item.path, self.excluded if inside else None)


@dataclass(frozen=True, slots=True)
class ZipItem:
    name: str
    is_folder: bool
    archive: zipfile.ZipFile
    members: tuple[tuple[str, zipfile.ZipInfo], ...]
    """Each entry, with its path below this item."""

    def children(self) -> list["Item"]:
        groups = defaultdict(list)
        for path, info in self.members:
            first, slash, rest = path.partition("/")
            if path.startswith(("/", "../")):
                first, slash, rest = path, "", ""
            if first:
                groups[first, bool(slash) or stat.S_ISDIR(info.external_attr >> 16)].append((rest, info))
        return [ZipItem(*key, self.archive, tuple(groups[key])) for key in sorted(groups)]

    def entries(self, name: str, budget: SizeBudget) -> Iterable[FileEntry]:
        budget.spend(entries=len([path for path, _ in self.members if path]))
        prefix = f"{name}/" if name and self.is_folder else name
        entries = as_unpacked(
            FileEntry(prefix + path, info.file_size, partial(read_zip_entry, self.archive, info))
            for path, info in self.members
            if not (
                self.is_folder and (not path or path.endswith("/") or stat.S_ISDIR(info.external_attr >> 16))
            )
        )
        return sorted(entries, key=lambda entry: entry.name)


Item = DiskItem | ZipItem


def shown_name(item: Item) -> str:
    return f"{item.name}/" if item.is_folder else item.name


def read_item(item: Item, most: int) -> bytes:
    """A platform's own file, such as a receipt. Empty if it is too large."""
    entry = next(iter(item.entries(item.name, SizeBudget())), None)
    return entry.read() if entry and entry.size <= most else b""


@contextmanager
def open_source(source: Path, excluded: Path | None = None) -> Iterator[Item]:
    """A folder or a zip, as the one item that holds all the rest."""
    if source.is_dir():
        folder = source.resolve()
        if not os.access(folder, os.R_OK | os.X_OK):
            raise UsageError(f"cannot read {source}: permission denied")
        inside = excluded.resolve() if excluded and excluded.resolve().is_relative_to(folder) else None
        yield DiskItem(folder.name, True, str(folder), inside)
        return
    with _open_zip(source) as archive:
        members = tuple((_relative(entry_name(info)), info) for info in archive.infolist())
        yield ZipItem(source.stem, True, archive, members)


def _relative(name: str) -> str:
    while name.startswith("./"):
        name = name[2:]
    return name


def _open_zip(source: Path) -> zipfile.ZipFile:
    if not source.exists():
        raise UsageError(f"no such file or folder: {source}")
    try:
        if source.is_file():
            return zipfile.ZipFile(source)
    except (PermissionError, TimeoutError) as error:
        raise UsageError(f"cannot read {source}: {error.strerror}") from None
    except Exception:  # zipfile raises nearly every kind on a damaged file.
        if source.suffix.lower() == ".zip":
            raise UsageError(f"{source} is cut off or is not a zip. Download it again.") from None
    raise UsageError(
        f"{source} is not a zip or a folder. "
        "Unpack another kind of archive first. For one file, use 'grader grade'."
    )
