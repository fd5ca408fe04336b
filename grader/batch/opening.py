"""Taking a results folder for a batch: checking that it is a fit place, and finding the last run in it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.assignment.rubric import Rubric
from grader.errors import UsageError
from grader.intake.names import listed
from grader.privacy import StaffRights
from grader.results import folder_layout
from grader.results.database import Database
from grader.results.opening import keep_private, open_database, refuse_a_part_copy, run_turn
from grader.results.records import ClassRecords
from grader.results.run_record import read_runs, read_state
from grader.safe_writes import writing_to


def check_place(out: Path, source: Path, sheets: Iterable[Path]) -> None:
    """Refuse a folder where writing would harm somebody's files."""
    if out.resolve() == source.resolve():
        raise UsageError(f"--out {out} is the download itself. Choose a folder of its own for the results.")
    if any(os.path.lexists(path) and not path.is_dir() for path in (out, *out.parents)):
        raise UsageError(f"--out {out} cannot be a folder: a file has that name.")
    for path in (source, *sheets):
        if any(path.resolve().is_relative_to(out.resolve() / name) for name in folder_layout.VISIBLE):
            raise UsageError(f"{path} is an input, and --out {out} would write over it. Move it elsewhere.")
    if not out.exists() or (out / folder_layout.OWN).is_dir():
        return
    if out.resolve().is_relative_to(source.resolve()) and any(out.iterdir()):
        raise UsageError(f"--out {out} is part of the download. Choose a new folder for the results.")
    refuse_a_part_copy(out)
    if taken := [name for name in folder_layout.RESERVED if os.path.lexists(out / name)]:
        raise UsageError(
            f"--out {out} already has {listed(taken)}, not written by the grader. Choose another folder."
        )


@contextmanager
def take_folder(out: Path) -> Iterator[Database]:
    """Make it if need be, and keep other runs out of it."""
    with writing_to(out):
        out.parent.mkdir(parents=True, exist_ok=True)
        StaffRights.inside(out).make_folder(out / folder_layout.OWN)
    database = open_database(out)
    with run_turn(out):
        with writing_to(out):
            keep_private(out)
            for draft in (out / folder_layout.OWN).glob(".draft-*"):
                draft.unlink()
        yield database


def last_records(out: Path, database: Database, rubric: Rubric) -> ClassRecords | None:
    """Of this rubric, or else of one that it extends or is extended by."""
    runs, state = read_runs(database), read_state(database)
    related = [key for key, run in runs.items() if not set(run.lineage).isdisjoint(rubric.lineage)]
    if not related:
        return None
    key = max(
        related, key=lambda key: (runs[key].name == rubric.name, state is not None and key == state.key)
    )
    return ClassRecords(out, database, key, runs[key])
