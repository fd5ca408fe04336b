"""Format 2 had a folder of stored files, and for each assignment a run's record, a ledger and a log."""

import gzip
import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from grader.cache import digest
from grader.errors import GraderError, UsageError
from grader.model.codec import decode
from grader.results import folder_layout
from grader.results.database import Database, pack
from grader.results.decision_log import Action
from grader.results.ledger import LedgerEntry
from grader.results.migrations.note_kinds import with_note_kinds
from grader.results.migrations.old_files import claim_visible_files, json_lines, read_json
from grader.results.overrides import read_overrides
from grader.results.policy import Policy
from grader.results.records import ClassRecords
from grader.results.run_record import FolderState, RunRecord, save_run, save_state
from grader.results.store import Store
from grader.sites.gradebooks.spreadsheet import tidy

_END_OF_RUN = {"finished": True}


def copy_in(out: Path, database: Database) -> None:
    own, store = out / folder_layout.OWN, Store(database)
    for path in sorted(own.glob("store/[!.]*")):
        if (data := _if_whole(path)) is not None:
            if path.name.endswith(".json.gz"):
                data = pack(json.loads(gzip.decompress(data), object_hook=with_note_kinds))
            store.write(path.name, data)

    state = _state(out)
    homes = {path.parent for path in own.glob("assignments/*/*.json*")} | {own / "assignments" / state.key}
    for home in sorted(homes):
        run = decode(RunRecord, read_json(home / "run.json"))
        run = replace(run, flags=Policy.of(run.late, run.slip_cost), inputs=run.private)
        save_run(database, home.name, run)
        records = ClassRecords(out, database, home.name, run)
        has_every_result = _copy_ledger(home / "ledger.jsonl", records)
        _copy_decisions(home / "decisions.jsonl", records)
        checksums = dict(state.checksums)
        if comparison := _if_whole(home / "similar.zip"):
            store.write(records.comparison_name, comparison)
            with zipfile.ZipFile(io.BytesIO(comparison)) as archive:
                checksums[folder_layout.SIMILAR] = json.loads(archive.read("index"))["checksum"]
        if home.name == state.key:
            claim_visible_files(records, checksums)
            save_state(database, replace(state, finished=state.finished and has_every_result))


def _state(out: Path) -> FolderState:
    """If its file is damaged, the folder counts as left unfinished by the latest run."""
    with suppress(GraderError):
        return decode(FolderState, read_json(out / folder_layout.FORMAT_FILE))
    runs = (out / folder_layout.OWN).glob("assignments/*/run.json")
    latest = max(runs, key=lambda path: path.stat().st_mtime)
    return FolderState(read_json(latest)["name"], latest.parent.name)


def _if_whole(path: Path) -> bytes | None:
    """A damaged file is left out. The next batch makes it again, or asks for it by name."""
    with suppress(FileNotFoundError, EOFError, ValueError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile):
        data = path.read_bytes()
        if path.suffix == ".gz":
            return data if gzip.decompress(data) else None
        if path.suffix == ".zip":
            return None if zipfile.ZipFile(io.BytesIO(data)).testzip() else data
        return data if digest([data]) == path.stem else None
    return None


def _copy_ledger(path: Path, records: ClassRecords) -> bool:
    """Whether it ends as a finished run leaves it."""
    ledger, line = records.ledger, None
    for _, line in json_lines(path):
        if line == _END_OF_RUN:
            ledger.finish(list(ledger.entries))
        elif line:
            ledger.record(decode(LedgerEntry, line))
    return line == _END_OF_RUN


def _copy_decisions(path: Path, records: ClassRecords) -> None:
    """Format 2 showed an override's ``notes`` to the student. They become notes for staff."""
    notes = _staff_notes(records)
    for action in _actions(path):
        decisions = []
        for each in action.decisions:
            if each.origin == "overrides" and (each.who, each.text) in notes:
                if each.kind == "comment":
                    each = replace(each, kind="note")
                else:
                    each = replace(each, text="", note=each.text)
            decisions.append(each)
        records.log.append(replace(action, decisions=tuple(decisions)))


def _staff_notes(records: ClassRecords) -> set[tuple[str, str]]:
    """Each with its file's name."""
    notes = set()
    with suppress(UsageError):  # The kept file is damaged, and the next batch asks for it.
        for file in records.kept("overrides"):
            for row in read_overrides(file, records.run.max_score).rows:
                notes |= {
                    (file.name, tidy(each.note)) for each in row.decisions if each.note and not each.text
                }
    return notes


def _actions(path: Path) -> Iterator[Action]:
    """A damaged line was never saved if the next action has taken its number. Otherwise it may have been."""
    expected, damaged = 1, None
    for number, line in json_lines(path):
        if line is None:
            damaged = damaged or number
            continue
        action = decode(Action, line)
        if damaged and action.number != expected:
            break
        damaged, expected = None, action.number + len(action.decisions) + 1
        yield action
    if damaged:
        raise GraderError(
            f"{path}, line {damaged}, is damaged, and may have held a decision. Restore it from a copy. "
            f"If there is none, delete that line, and make again any decision that {folder_layout.DECISIONS} "
            "has and the desk lacks."
        )
