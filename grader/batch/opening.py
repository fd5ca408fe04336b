"""Finding an assignment's records in a results folder, and taking turns to write there."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from grader.batch import folder_layout
from grader.batch.folder_layout import FolderState, assignment_key, read_state
from grader.batch.migration import migrate
from grader.batch.records import ClassRecords
from grader.batch.results_folder import ResultsFolder
from grader.batch.run_record import RunRecord, read_run
from grader.batch.safe_writes import locked, writing_to
from grader.errors import UsageError
from grader.intake.names import listed


def check_place(out: Path, source: Path) -> None:
    """Refuse a folder where writing would harm somebody's files."""
    if out.resolve() == source.resolve():
        raise UsageError(f"--out {out} is the download itself. Choose a folder of its own for the results.")
    if any(os.path.lexists(path) and not path.is_dir() for path in (out, *out.parents)):
        raise UsageError(f"--out {out} cannot be a folder: a file has that name.")
    if not out.exists() or (out / folder_layout.OWN).is_dir():
        return
    if out.resolve().is_relative_to(source.resolve()) and any(out.iterdir()):
        raise UsageError(f"--out {out} is part of the download. Choose a new folder for the results.")
    _refuse_a_part_copy(out)
    if taken := [name for name in folder_layout.RESERVED if os.path.lexists(out / name)]:
        raise UsageError(
            f"--out {out} already has {listed(taken)}, not written by the grader. Choose another folder."
        )


def require_state(out: Path) -> FolderState:
    if not (out / folder_layout.STATE).is_file():
        _refuse_a_part_copy(out)
        raise UsageError(f"{out} is not a folder that 'grader batch' wrote: it has no {folder_layout.STATE}.")
    if state := read_state(out):
        return state
    raise unfinished(out)


def unfinished(out: Path) -> UsageError:
    return UsageError(
        f"the last batch in {out} did not finish. Run it again; it carries on where it stopped."
    )


def _refuse_a_part_copy(out: Path) -> None:
    has_results = (out / folder_layout.SCORES).is_file() and any((out / folder_layout.RESULTS).glob("*.json"))
    if has_results and not (out / folder_layout.OWN).exists():
        raise UsageError(
            f"{out} seems to have been copied without its hidden folder {folder_layout.OWN}, which holds the "
            "decisions and the graded work. Copy the whole folder again, with its hidden files."
        )


@contextmanager
def writing_turn(out: Path, is_run: bool = True) -> Iterator[None]:
    """A batch or an export refuses to wait for another, but waits for a desk. A desk waits for nobody."""
    with ExitStack() as stack:
        if is_run:
            stack.enter_context(locked(out / folder_layout.LOCK, out))
        stack.enter_context(locked(out / folder_layout.WRITING_LOCK, out, wait=is_run))
        yield


@contextmanager
def open_for_batch(out: Path, run: RunRecord) -> Iterator[ResultsFolder]:
    """The folder, with the records of this assignment's last run, or of ``run`` if it is the first."""
    with ExitStack() as stack:
        with writing_to(out):
            (out / folder_layout.STORE).mkdir(parents=True, exist_ok=True)
            stack.enter_context(writing_turn(out))
            for draft in (out / folder_layout.OWN).glob(".draft-*"):
                draft.unlink()
            migrate(out)
        state = read_state(out)
        paths = sorted((out / folder_layout.ASSIGNMENTS).glob(f"*/{folder_layout.RUN}"))
        known = {path.parent.name: read_run(path) for path in paths}
        related = [key for key, old in known.items() if not set(old.lineage).isdisjoint(run.lineage)]
        key = max(
            related,
            key=lambda key: (known[key].name == run.name, state is not None and key == state.key),
            default=assignment_key(run.name),
        )
        yield ResultsFolder(ClassRecords(out, key, known.get(key, run)), state)


def open_records(out: Path) -> ClassRecords:
    """Those of the assignment that was graded last."""
    if require_state(out).format < folder_layout.FORMAT:
        with writing_to(out), writing_turn(out):
            migrate(out)
    key = require_state(out).key
    return ClassRecords(out, key, read_run(out / folder_layout.ASSIGNMENTS / key / folder_layout.RUN))
