"""Writing a results folder's visible files. Whatever would be lost is moved under ``earlier/`` instead.

The database learns of each file before it is written. So after a crash a file is either ours, and perhaps
out of date, or somebody's edit.
"""

import os
import time
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path

from grader.batch.job import JobOutput
from grader.cache import digest
from grader.privacy import StaffRights
from grader.results import folder_layout
from grader.results.adjustments import AdjustmentInputs
from grader.results.filing import BATCH
from grader.results.folder_layout import result_of
from grader.results.ledger import GradedWork, entry_for
from grader.results.records import ClassRecords
from grader.results.run_record import FolderState, RunRecord, read_state, save_run, save_state
from grader.safe_writes import replace_files, writing_to


class ResultsFolder:
    """Only one process at a time may have one: see ``run_turn`` and ``desk_turn``."""

    def __init__(self, records: ClassRecords) -> None:
        self.records, self.path = records, records.out
        self.notices: list[str] = []
        self.earlier: Path | None = None
        self.state = read_state(records.database) or FolderState(records.run.name, records.key)
        self._rights = StaffRights.inside(self.path)

    def begin(self, last_run: RunRecord, new_ids: Mapping[str, str]) -> None:
        """Mark the folder as unfinished, and make it that of the records' run."""
        run = self.records.run
        with writing_to(self.path):
            if self.state.key != self.records.key:
                for name in folder_layout.VISIBLE:
                    self.set_aside(name)
                self.notices.append(
                    f"The folder's results for {self.state.assignment} are now in {self.earlier}. Its "
                    "roster and decisions are kept, and come back when you grade it here again."
                )
                self.state = FolderState(run.name, self.records.key)
            for kind in folder_layout.KEPT:
                keys = {each.key for each in run.kept[kind]}
                replaced = [each for each in last_run.kept.get(kind, ()) if each.key not in keys]
                for number, each in enumerate(replaced):
                    if data := self.records.store.sheet(each.key):
                        name = f"{folder_layout.OWN}/{kind}{f'-{number + 1}' if number else ''}.csv"
                        replace_files({self._place_aside(name): data}, rights=self._rights)
        with self.records.log.writing():
            self.records.log.change_ids(BATCH, new_ids)
            self.save_run(run)
            self._save_state(replace(self.state, assignment=run.name, finished=False))

    def save_run(self, run: RunRecord) -> None:
        self.records.run = run
        save_run(self.records.database, self.records.key, run)

    def is_current(self, graded: GradedWork) -> bool:
        """Whether the student's files are there, and were made from the records as they now stand."""
        entry = self.records.ledger.entries.get(graded.student.id)
        if (
            entry is None
            or entry.graded != graded
            or entry.terms != digest([repr(self.records.terms(graded))])
        ):
            return False
        return self._are_whole(entry.files)

    def record(self, graded: GradedWork, terms: AdjustmentInputs, output: JobOutput) -> dict[str, bytes]:
        """Save the student's entry. Pass what this gives to ``save_files``, once it is committed."""
        checksums = (zlib.crc32(output.json), zlib.crc32(output.html))
        entry = entry_for(graded, terms, output.row, output.gist, checksums)
        with self.records.database.transaction():
            self.records.ledger.record(entry)
            self.records.note_written(entry.files)
        return {result_of(graded.page): output.json, graded.page: output.html}

    def save_files(self, contents: Mapping[str, bytes]) -> None:
        self.set_edits_aside(contents)
        with writing_to(self.path):
            files = {self.path / name: data for name, data in contents.items()}
            for folder in {path.parent for path in files}:
                self._rights.make_folder(folder)
            replace_files(files, self.path / folder_layout.OWN, self._rights)

    def write(self, contents: Mapping[str, bytes]) -> None:
        """Files about the whole class, by name."""
        self.records.note_written({name: zlib.crc32(data) for name, data in contents.items()})
        self.save_files(contents)

    def keep_only(self, pages: Collection[str]) -> None:
        """Move every other student's files under ``earlier/``."""
        current = {*pages, *map(result_of, pages)}
        with writing_to(self.path):
            for folder, ending in ((folder_layout.RESULTS, ".json"), (folder_layout.FEEDBACK, ".html")):
                self._rights.make_folder(self.path / folder)
                for name in os.listdir(self.path / folder):  # noqa: PTH208
                    if name.endswith(ending) and f"{folder}/{name}" not in current:
                        self.set_aside(f"{folder}/{name}")

    def finish(
        self, made_from: str, render: Callable[[], Mapping[str, bytes]], changes: bytes | None
    ) -> None:
        """``render`` gives the files about the whole class. It is not called if those are up to date."""
        state = self.state
        made = {name: crc for name, crc in state.checksums.items() if name != folder_layout.CHANGES}
        if state.report != made_from or not self._are_whole(made):
            contents = render()
            self.write(contents)
            made = {name: zlib.crc32(data) for name, data in contents.items()}
        if changes is not None:
            self.write({folder_layout.CHANGES: changes})
        self._save_state(replace(state, finished=True, checksums=made, report=made_from))

    def set_edits_aside(self, names: Iterable[str]) -> None:
        for name in names:
            checksum = self._checksum(name)
            if checksum is not None and not self.records.has_written(name, checksum):
                with writing_to(self.path):
                    self.set_aside(name)
                self.notices.append(
                    f"{name} had been edited, and was written anew. The edited file is "
                    f"{self._place_aside(name)}. To change a score, use 'grader review' or --overrides."
                )

    def set_aside(self, name: str) -> None:
        if os.path.lexists(self.path / name):
            (self.path / name).replace(self._place_aside(name))

    def _save_state(self, state: FolderState) -> None:
        if state != read_state(self.records.database):
            save_state(self.records.database, state)
        self.state = state

    def _are_whole(self, checksums: Mapping[str, int]) -> bool:
        return all(self._checksum(name) == checksum for name, checksum in checksums.items())

    def _checksum(self, name: str) -> int | None:
        """None for a file that is missing or empty."""
        try:
            with open(f"{self.path}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
                data = file.read()
        except OSError:
            return None
        return zlib.crc32(data) if data else None

    def _place_aside(self, name: str) -> Path:
        if self.earlier is None:
            stamp = time.strftime("%Y-%m-%d-%H%M%S")
            places = (
                self.path / folder_layout.EARLIER / (f"{stamp}-{n}" if n > 1 else stamp) for n in count(1)
            )
            self.earlier = next(place for place in places if not place.exists())
        place = self.earlier / name
        self._rights.make_folder(place.parent)
        return place
