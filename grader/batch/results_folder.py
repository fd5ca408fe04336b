"""Writing a results folder's visible files. Whatever would be lost is moved under ``earlier/`` instead."""

import json
import os
import time
import zlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path

from grader.assignment.cache import digest
from grader.batch import folder_layout
from grader.batch.adjustments import AdjustmentInputs, basis
from grader.batch.folder_layout import FolderState, result_of
from grader.batch.job import JobOutput
from grader.batch.ledger import GradedWork, LedgerEntry
from grader.batch.records import ClassRecords
from grader.batch.run_record import RunRecord
from grader.batch.safe_writes import replace_files, writing_to
from grader.model.codec import encode
from grader.model.result import Result
from grader.reports.class_row import ClassRow


class ResultsFolder:
    """Only one process at a time may have one: see ``opening``."""

    def __init__(self, records: ClassRecords, state: FolderState | None) -> None:
        self.records, self.path = records, records.out
        self.notices: list[str] = []
        self.earlier: Path | None = None
        self._found = state
        self._state = state or FolderState(records.run.name, records.key)

    def begin(self, run: RunRecord) -> None:
        """Mark the folder as unfinished, and make it this run's."""
        with writing_to(self.path):
            if self._state.key != self.records.key:
                for name in folder_layout.VISIBLE:
                    self.set_aside(name)
                self.notices.append(
                    f"The folder's results for {self._state.assignment} are now in {self.earlier}. Its "
                    "roster and decisions are kept, and come back when you grade it here again."
                )
                self._found, self._state = None, FolderState(run.name, self.records.key)
            for folder in (
                self.path / folder_layout.RESULTS,
                self.path / folder_layout.FEEDBACK,
                self.records.home,
            ):
                folder.mkdir(parents=True, exist_ok=True)
            for kind in folder_layout.KEPT:
                keys = {each.key for each in run.kept[kind]}
                replaced = [each for each in self.records.run.kept.get(kind, ()) if each.key not in keys]
                for number, each in enumerate(replaced):
                    name = f"{folder_layout.OWN}/{kind}{f'-{number + 1}' if number else ''}.csv"
                    self._place_aside(name).write_bytes(self.records.store.file(each.key))
            self.save_run(run)
            self._save_state(replace(self._state, assignment=run.name, finished=False))

    def save_run(self, run: RunRecord) -> None:
        self.records.run = run
        with writing_to(self.path):
            replace_files({self.records.home / folder_layout.RUN: json.dumps(encode(run)).encode()})

    def is_current(self, graded: GradedWork, terms: AdjustmentInputs) -> bool:
        """Whether the student's files were last written from just this."""
        entry = self.records.ledger.entries.get(graded.student.id)
        return entry is not None and entry.graded == graded and entry.terms == digest([repr(terms)])

    def is_whole(self, student: str) -> bool:
        """Whether the student's files are as they were written. Any that somebody edited is saved."""
        entry = self.records.ledger.entries.get(student)
        if entry is None:
            return False
        names = (result_of(entry.row.page), entry.row.page)
        # After a killed run a file may just be newer than its entry.
        may_be_edited = self._found is not None and self._found.finished
        whole = [self._check(*each, may_be_edited) for each in zip(names, entry.checksums, strict=True)]
        return all(whole)

    def record(self, graded: GradedWork, terms: AdjustmentInputs, output: JobOutput) -> None:
        checksums = (zlib.crc32(output.json), zlib.crc32(output.html))
        with writing_to(self.path):
            self._write({graded.page: output.html, result_of(graded.page): output.json})
            self.records.ledger.record(entry_for(graded, terms, output.row, output.gist, checksums))

    def keep_only(self, pages: Collection[str]) -> None:
        """Move every other student's files under ``earlier/``."""
        current = {*pages, *map(result_of, pages)}
        with writing_to(self.path):
            for folder, ending in ((folder_layout.RESULTS, ".json"), (folder_layout.FEEDBACK, ".html")):
                for name in os.listdir(self.path / folder):  # noqa: PTH208
                    if name.endswith(ending) and f"{folder}/{name}" not in current:
                        self.set_aside(f"{folder}/{name}")

    def check_tables(self, names: Collection[str]) -> None:
        """Keep a copy of each of these that somebody has edited, or put there, since the last run."""
        for name in names:
            self._check(name, self._state.checksums.get(name), may_be_edited=True)

    def finish(
        self, made_from: str, render: Callable[[], Mapping[str, bytes]], changes: bytes | None
    ) -> None:
        """``render`` gives the files about the whole class. It is not called if those are up to date."""
        made = {name: crc for name, crc in self._state.checksums.items() if name != folder_layout.CHANGES}
        is_whole = all(self._check(name, crc, may_be_edited=False) for name, crc in made.items())
        contents = {} if is_whole and self._state.report == made_from else dict(render())
        if changes is not None:
            contents[folder_layout.CHANGES] = changes
        checksums = {**self._state.checksums, **{name: zlib.crc32(data) for name, data in contents.items()}}
        with writing_to(self.path):
            self._write(contents)
            actions = len(self.records.log.actions)
            self._save_state(
                replace(self._state, finished=True, checksums=checksums, report=made_from, actions=actions)
            )

    def _save_state(self, state: FolderState) -> None:
        self._state = state
        self._write({folder_layout.STATE: json.dumps(encode(state), indent=2).encode()})

    def _check(self, name: str, checksum: int | None, may_be_edited: bool) -> bool:
        try:
            with open(f"{self.path}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
                data = file.read()
        except OSError:
            return False
        if zlib.crc32(data) == checksum:
            return True
        if data and may_be_edited:
            with writing_to(self.path):
                place = self._place_aside(name)
                place.write_bytes(data)
            self.notices.append(
                f"{name} had been edited, and was written anew. The edited file is {place}. "
                "To change a score, use 'grader review' or --overrides."
            )
        return False

    def _write(self, contents: Mapping[str, bytes]) -> None:
        replace_files(
            {self.path / name: data for name, data in contents.items()}, self.path / folder_layout.OWN
        )

    def set_aside(self, name: str) -> None:
        if os.path.lexists(self.path / name):
            (self.path / name).replace(self._place_aside(name))

    def _place_aside(self, name: str) -> Path:
        if self.earlier is None:
            stamp = time.strftime("%Y-%m-%d-%H%M%S")
            places = (
                self.path / folder_layout.EARLIER / (f"{stamp}-{n}" if n > 1 else stamp) for n in count(1)
            )
            self.earlier = next(place for place in places if not place.exists())
        place = self.earlier / name
        place.parent.mkdir(parents=True, exist_ok=True)
        return place


def entry_for(
    graded: GradedWork, terms: AdjustmentInputs, row: ClassRow, gist: Result, checksums: tuple[int, ...]
) -> LedgerEntry:
    """``gist`` is that of the version in force."""
    decided = digest(f"{each.number} {each.summary}" for each in terms.decisions)
    return LedgerEntry(graded, row, digest([repr(terms)]), decided, basis(gist, terms), checksums)
