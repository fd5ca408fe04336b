"""Which rosters and overrides files a run reads: those that it is given, and those that the folder keeps."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from grader.gradebooks.loading import file_and_sheet, load
from grader.gradebooks.spreadsheet import SavedFile
from grader.results.records import ClassRecords
from grader.results.run_record import KeptFile


@dataclass(frozen=True)
class InputFile:
    saved: SavedFile
    place: str
    """Where it was read from, as seen from the results folder."""
    sheet: str = ""
    """The title of the workbook's sheet."""
    is_new: bool = False
    """Whether it was given to this run."""
    is_whole_file: bool = False
    """Whether it was given without naming a sheet."""


InputFiles = Mapping[str, Sequence[InputFile]]
"""By kind: ``roster``, ``overrides`` and ``marks``."""


def read_input(given: Path, encoding: str | None, out: Path) -> InputFile:
    (path, named_sheet), saved = file_and_sheet(given), load(given, encoding)
    sheet = saved.name.removeprefix(str(path)).removeprefix("#")
    return InputFile(saved, place_of(path, out), sheet, is_new=True, is_whole_file=named_sheet is None)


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
        staying = [old for old in kept if not any(_is_same(old, new, last.out) for new in given[kind])]
        files[kind] = [
            *(InputFile(last.read_kept(kind, old), old.place, old.sheet) for old in staying),
            *given[kind],
        ]
    return files


def _is_same(old: KeptFile, new: InputFile, out: Path) -> bool:
    """A file of the same name is the same file, unless the old one is still there in another place."""
    if old.sheet != new.sheet and not new.is_whole_file:
        return False
    if old.place == new.place:
        return True
    # Either kind of slash may part the name, since the folder may have come from Windows.
    if PureWindowsPath(old.place or old.name).name.casefold() != Path(new.place).name.casefold():
        return False
    if not old.place:
        return True
    there, here = (out.resolve() / place for place in (old.place, new.place))
    return not there.exists() or (here.exists() and there.samefile(here))
