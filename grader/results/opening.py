"""Opening a results folder's database, whichever release wrote it, and taking turns to write there."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from grader.errors import UsageError
from grader.privacy import StaffRights
from grader.results import folder_layout, migrations
from grader.results.database import Database, lock_on
from grader.results.records import ClassRecords
from grader.results.run_record import read_runs, read_state, revision
from grader.safe_writes import replace_files, writing_to


def open_records(out: Path, leave_unchanged: bool = False) -> ClassRecords:
    """Those of the assignment that was graded last."""
    if not (out / folder_layout.OWN).is_dir():
        refuse_a_part_copy(out)
        raise UsageError(f"{out} is not a folder that 'grader batch' wrote: it has no {folder_layout.OWN}.")
    database = open_database(out, leave_unchanged)
    with database.transaction(writes=False):
        state = read_state(database)
        if state is None:
            raise unfinished(out)
        run, read_at = read_runs(database)[state.key], revision(database)
    return ClassRecords(out, database, state.key, run, read_at)


def require_finished(records: ClassRecords) -> None:
    """Refuse to go on with a class that lacks somebody's result."""
    state = read_state(records.database)
    if state is None or not state.finished:
        raise unfinished(records.out)
    if lost := records.lost_results():
        raise UsageError(
            f"the result of {lost[0]} in {records.out / folder_layout.DATABASE} is damaged. "
            "Run the batch again, which grades that work anew."
        )


def unfinished(out: Path) -> UsageError:
    return UsageError(
        f"the last batch in {out} did not finish. Run it again; it carries on where it stopped."
    )


def refuse_a_part_copy(out: Path) -> None:
    has_results = (out / folder_layout.SCORES).is_file() and any((out / folder_layout.RESULTS).glob("*.json"))
    if has_results and not (out / folder_layout.OWN).exists():
        raise UsageError(
            f"{out} seems to have been copied without its hidden folder {folder_layout.OWN}, which holds the "
            "decisions and the graded work. Copy the whole folder again, with its hidden files."
        )


def is_read_only(out: Path) -> bool:
    return not os.access(out / folder_layout.OWN, os.W_OK)


def open_database(out: Path, leave_unchanged: bool = False) -> Database:
    """A new folder gets an empty one. An old folder that must stay as it is migrates to a temporary one."""
    path, leave_unchanged = out / folder_layout.DATABASE, leave_unchanged or is_read_only(out)
    if _needs_a_database(out):
        if leave_unchanged:
            return _filled(Database(None), out)
        with writing_to(out), _lock(out, folder_layout.WRITING_LOCK, wait=True):
            if _needs_a_database(out):  # Another process may have made it meanwhile.
                _make_database(out)
    if not path.is_file():
        raise UsageError(f"{path} is missing. It holds the decisions and the work: restore it from a copy.")
    if copies := [each for each in path.parent.glob("results*.sqlite") if each != path]:
        raise UsageError(
            f"{copies[0]} looks like a copy from a service that syncs files, and may hold decisions that "
            f"{path.name} lacks. Keep the one that is to count under that name, and move the other elsewhere."
        )
    database = Database(path)
    database.check()
    if not leave_unchanged:
        with writing_to(out):
            if _format(out) is None:
                _mark_format(out)
            migrations.remove_old_files(out)
    return database


def _needs_a_database(out: Path) -> bool:
    format = _format(out)
    if format is None:
        return not (out / folder_layout.DATABASE).exists()
    return format < folder_layout.FORMAT


def _make_database(out: Path) -> None:
    """The folder is of the old format, and whole, until the last step. So a killed migration starts again."""
    draft = out / f"{folder_layout.DATABASE}.draft"
    for path in draft.parent.glob(f"{draft.name}*"):
        path.unlink()
    StaffRights.inside(out).make_file(draft)
    database = Database(draft)
    try:
        _filled(database, out)
    finally:
        database.close()
    keep_private(out)
    draft.replace(out / folder_layout.DATABASE)
    _mark_format(out)


def _filled(database: Database, out: Path) -> Database:
    database.create()
    with database.transaction():
        migrations.copy_in(out, _format(out), database)
    return database


def _format(out: Path) -> int | None:
    """None if the file that says so is missing or damaged."""
    with suppress(FileNotFoundError, ValueError, TypeError, KeyError):
        format = int(json.loads((out / folder_layout.FORMAT_FILE).read_bytes())["format"])
        if format > folder_layout.FORMAT:
            raise UsageError(
                f"{out} was written by a newer version of the grader. Upgrade this one to use it."
            )
        return format
    return None


def _mark_format(out: Path) -> None:
    data = json.dumps({"format": folder_layout.FORMAT}).encode()
    replace_files({out / folder_layout.FORMAT_FILE: data}, rights=StaffRights.inside(out))


def keep_private(out: Path) -> None:
    """Keep what the grader writes for staff alone, and the folder too if it holds nothing else."""
    rights, names = StaffRights.inside(out), {path.name for path in out.iterdir()}
    ours = names & {*folder_layout.VISIBLE, folder_layout.EARLIER, folder_layout.OWN}
    for name in ours:
        if (out / name).is_symlink():
            continue
        mode = (out / name).stat().st_mode
        rights.apply(out / name)
        if (out / name).stat().st_mode != mode:
            for path in (out / name).rglob("*"):
                if not path.is_symlink():
                    rights.apply(path)
    if ours == names:
        rights.apply(out)


@contextmanager
def run_turn(out: Path, with_desk: bool = True) -> Iterator[None]:
    """For a batch, an export or a comparison. It refuses to wait for another, but waits for a desk's turn."""
    with ExitStack() as stack:
        stack.enter_context(_lock(out, folder_layout.LOCK, wait=False))
        if with_desk:
            stack.enter_context(_lock(out, folder_layout.WRITING_LOCK, wait=True))
        yield


@contextmanager
def desk_turn(out: Path) -> Iterator[None]:
    """For writing the visible files after a decision. It waits for nobody."""
    with _lock(out, folder_layout.WRITING_LOCK, wait=False):
        yield


@contextmanager
def _lock(out: Path, name: str, wait: bool) -> Iterator[None]:
    with writing_to(out):
        StaffRights.inside(out).make_file(out / name)
    with lock_on(out / name, wait):
        yield
