"""Which rosters and overrides files a run reads: those that it is given, and those that the folder keeps."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path, PureWindowsPath

from grader.errors import UsageError
from grader.results.overrides import read_overrides
from grader.results.records import ClassRecords
from grader.results.run_record import KeptFile
from grader.sites.gradebooks.loading import file_and_sheet, load
from grader.sites.gradebooks.spreadsheet import SavedFile


@dataclass(frozen=True)
class InputFile:
    saved: SavedFile
    place: str
    """Where it was read from, as seen from the results folder."""
    sheet: str = ""
    """The title of the workbook's sheet."""
    path: str = ""
    is_new: bool = False
    """Whether it was given to this run."""
    is_whole_file: bool = False
    """Whether it was given without naming a sheet."""


InputFiles = Mapping[str, Sequence[InputFile]]
"""By kind: ``roster``, ``overrides`` and ``marks``."""


def read_input(given: Path, encoding: str | None, out: Path) -> InputFile:
    (path, named_sheet), saved = file_and_sheet(given), load(given, encoding)
    sheet = saved.name.removeprefix(str(path)).removeprefix("#")
    return InputFile(
        saved, place_of(path, out), sheet, str(path.resolve()), is_new=True, is_whole_file=named_sheet is None
    )


def place_of(path: Path, out: Path) -> str:
    """It still holds when the course's whole folder is moved."""
    try:
        return Path(os.path.relpath(path.resolve(), out.resolve())).as_posix()
    except ValueError:  # On Windows, it is on another drive.
        return str(path.resolve())


def files_in_force(given: InputFiles, last: ClassRecords | None, forget: Collection[str]) -> InputFiles:
    """A new roster replaces the old one. Overrides files add up, and one given again replaces itself."""
    files = dict(given)
    if last is None:
        return files
    for kind, kept in last.run.kept.items():
        if kind in forget or (kind == "roster" and given[kind]):
            continue
        staying = [old for old in kept if not any(_is_same(old, new, last) for new in given[kind])]
        files[kind] = [
            *(InputFile(last.read_kept(kind, old), old.place, old.sheet, old.path) for old in staying),
            *given[kind],
        ]
    return files


def _is_same(old: KeptFile, new: InputFile, last: ClassRecords) -> bool:
    """Whether this is the kept overrides file, given again. Raises UsageError if that cannot be told."""
    if old.sheet != new.sheet and not new.is_whole_file:
        return False
    if old.place == new.place or old.path == new.path:
        return True
    if not old.place and old.name in (new.saved.name, Path(new.path).name):
        return True
    # Either kind of slash may part the name, since the folder may have come from Windows.
    if PureWindowsPath(old.place or old.name).name.casefold() != Path(new.path).name.casefold():
        return False
    places = (last.out.resolve() / old.place, Path(old.path)) if old.place else (Path(old.name),)
    for place in places:
        if place.exists():
            return place.samefile(new.path)
    if _named_in(last.read_kept("overrides", old)).isdisjoint(_named_in(new.saved)):
        raise UsageError(
            f"the folder keeps {old.name}, which is no longer where it was. {new.saved.name} has its name "
            "but other students. To add its rows, rename it. To drop the kept files, pass --forget overrides."
        )
    return True


def _named_in(overrides: SavedFile) -> set[str]:
    return {str(row.person) for row in read_overrides(overrides, Decimal(0)).rows}
