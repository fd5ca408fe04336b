"""Reading a results folder that an earlier release wrote into the database. Each format has a module."""

import shutil
from pathlib import Path

from grader.results import folder_layout
from grader.results.database import Database

_OLD_FOLDERS = ("assignments", "store")
_OLD_FILES = ("ledger.jsonl", "roster.csv", "overrides.csv")


def copy_in(out: Path, format: int | None, database: Database) -> None:
    """It changes nothing in the folder. With no ``format``, the files that are there tell which it is."""
    own = out / folder_layout.OWN
    if format == 1 or (format is None and (own / "ledger.jsonl").exists()):
        from grader.results.migrations import format1

        format1.copy_in(out, database)
    elif format == 2 or any(own.glob("assignments/*/run.json")):
        from grader.results.migrations import format2

        format2.copy_in(out, database)


def remove_old_files(out: Path) -> None:
    """Once the database has them."""
    own = out / folder_layout.OWN
    for name in _OLD_FOLDERS:
        shutil.rmtree(own / name, ignore_errors=True)
    for name in _OLD_FILES:
        (own / name).unlink(missing_ok=True)
