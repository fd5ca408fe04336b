"""What formats 1 and 2 share: files of JSON, and checksums of the visible files."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grader.errors import GraderError
from grader.results import folder_layout
from grader.results.migrations.note_kinds import with_note_kinds
from grader.results.records import ClassRecords


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes(), object_hook=with_note_kinds)
    except (FileNotFoundError, ValueError) as error:
        raise GraderError(f"{path} is missing or damaged ({error}). Restore it from a copy.") from None


def json_lines(path: Path) -> Iterator[tuple[int, Any]]:
    """Each line's number and its value, which is None if the line is damaged."""
    if not path.exists():
        return
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if line.strip():
                try:
                    yield number, json.loads(line, object_hook=with_note_kinds)
                except ValueError:
                    yield number, None


def claim_visible_files(records: ClassRecords, checksums: dict[str, int]) -> None:
    """Note what the old release wrote, so that only files which somebody edited are set aside."""
    class_page = records.out / folder_layout.INDEX
    if class_page.is_file():
        records.note_written({folder_layout.INDEX: zlib.crc32(class_page.read_bytes())})
    records.note_written(checksums)
    for entry in records.ledger.entries.values():
        records.note_written(entry.files)
